#pragma once

#include "base/buffer.h"
#include "message/codec.h"

namespace koine::amqp09 {

/// Reads `Format::Amqp09`, whose head is the property flags and list of the header frame.
[[nodiscard]] const Codec& codec();

/// Appends the properties that show `message` to a client. A text that is too long for its
/// property travels as a header instead, such as `x-correlation-id`.
void write_head(Buffer& out, const Message& message);

}  // namespace koine::amqp09
