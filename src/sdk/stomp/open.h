#pragma once

#include "sdk/transport/transport.h"

namespace koine::sdk {

OpenTransport open_stomp;

}  // namespace koine::sdk
