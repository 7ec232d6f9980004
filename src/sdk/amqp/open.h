#pragma once

#include "sdk/transport/transport.h"

namespace koine::sdk {

OpenTransport open_amqp;

}  // namespace koine::sdk
