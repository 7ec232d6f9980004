#pragma once

#include "sdk/transport/transport.h"

namespace koine::sdk {

OpenTransport open_sqs;

}  // namespace koine::sdk
