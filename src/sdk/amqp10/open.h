#pragma once

#include "sdk/transport/transport.h"

namespace koine::sdk {

OpenTransport open_artemis;
OpenTransport open_service_bus;

}  // namespace koine::sdk
