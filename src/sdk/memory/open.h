#pragma once

#include "sdk/transport/transport.h"

namespace koine::sdk {

OpenTransport open_memory;

}  // namespace koine::sdk
