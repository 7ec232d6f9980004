#pragma once

#include "admin/calls/json.h"
#include "admin/calls/json_object.h"
#include "base/buffer.h"

// The properties of an AMQP 0-9-1 message, as JSON.
namespace koine::admin::rabbitmq {

[[nodiscard]] Json properties_shape(ByteView head);

/// Appends a head with `headers` in place of those in `given`, to which faults are reported.
void write_given_head(Buffer& out, const JsonObject& given, const Table& headers);

}  // namespace koine::admin::rabbitmq
