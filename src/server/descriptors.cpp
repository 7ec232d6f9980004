#include "server/descriptors.h"

#include <fmt/core.h>
#include <sys/resource.h>

namespace koine {
namespace {

/// The standard streams, the event loop, the data directory, and some that were inherited.
constexpr std::size_t for_the_process = 24;
/// Its directory; the segments being written, prepared and read; a checkpoint; and to spare.
constexpr std::size_t per_host = 12;
/// The socket itself, and the one that it has just accepted.
constexpr std::size_t per_listening_socket = 2;
constexpr std::size_t for_clients_min = 32;

}  // namespace

Result<std::size_t> descriptors_for_clients(std::size_t host_count, std::size_t listening_count) {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  if (const rlimit raised{files.rlim_max, files.rlim_max}; setrlimit(RLIMIT_NOFILE, &raised) == 0) {
    files = raised;
  }
  const std::size_t reserved =
      for_the_process + per_host * host_count + per_listening_socket * listening_count;
  if (files.rlim_cur < reserved + for_clients_min) {
    return Failure{fmt::format("the process may open only {} files and needs {}; raise `ulimit -n`",
                               files.rlim_cur, reserved + for_clients_min)};
  }
  return files.rlim_cur - reserved;
}

}  // namespace koine
