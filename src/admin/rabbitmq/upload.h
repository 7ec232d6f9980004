#pragma once

#include "admin/calls/outcome.h"
#include "wire/http/message.h"

namespace koine::admin::rabbitmq {

/// The body or, if that is `multipart/form-data`, its field `file`.
Handled<ByteView> uploaded_file(const http::Incoming& request);

}  // namespace koine::admin::rabbitmq
