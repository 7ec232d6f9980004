#pragma once

#include "sdk/transport/transport.h"

namespace koine::sdk {

OpenTransport open_kafka;

}  // namespace koine::sdk
