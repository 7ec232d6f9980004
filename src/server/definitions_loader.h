#pragma once

#include <functional>

#include "server/definitions.h"

namespace koine {

class Host;

/// Lets the hosts and their disks make progress. A failure ends the loading.
using AwaitDisk = std::function<Result<void>()>;

/// Creates what `host` lacks, and changes nothing that it has but the settings of Service Bus
/// entities. Logs what it could not create, and what exists with other properties.
Result<void> load_definitions(Host& host, const HostDefinitions& definitions,
                              const AwaitDisk& await_disk);

/// Writes one line of the list of what a definitions file asks for in vain.
void log_omission(std::string_view omission);

}  // namespace koine
