#pragma once

#include <cstddef>

#include "base/result.h"

namespace koine {

/// Raises the process's limit on open files as far as it may go, and gives the number of client
/// sockets that leaves every journal able to open its next file.
Result<std::size_t> descriptors_for_clients(std::size_t host_count, std::size_t listening_count);

}  // namespace koine
