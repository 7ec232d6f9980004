#pragma once

#include "sdk/transport/transport.h"

namespace koine::sdk {

OpenTransport open_pulsar;

}  // namespace koine::sdk
