#pragma once

#include "server/definitions.h"

namespace koine {

/// Reads what `rabbitmqctl export_definitions` or the management API wrote, or the Service Bus
/// emulator's Config.json. A failure names the file and the place.
Result<Definitions> read_definitions(const std::string& file);

}  // namespace koine
