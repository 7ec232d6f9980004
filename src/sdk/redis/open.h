#pragma once

#include "sdk/transport/transport.h"

namespace koine::sdk {

OpenTransport open_redis;

}  // namespace koine::sdk
