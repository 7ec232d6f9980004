#include "journal/file/disk.h"

#include <fmt/core.h>

namespace koine {

Io<void> File::read(std::uint64_t offset, std::span<char> into) {
  while (!into.empty()) {
    const Io<std::size_t> count = read_some(offset, into);
    if (!count && count.error() == std::errc::interrupted) continue;
    KOINE_TRY(count);
    if (*count == 0) return std::make_error_code(std::errc::io_error);
    offset += *count;
    into = into.subspan(*count);
  }
  return {};
}

Io<void> File::write(std::uint64_t offset, ByteView bytes) {
  while (!bytes.empty()) {
    const Io<std::size_t> count = write_some(offset, bytes);
    if (!count && count.error() == std::errc::interrupted) continue;
    KOINE_TRY(count);
    offset += *count;
    bytes.remove_prefix(*count);
  }
  return {};
}

Result<void> Disk::claim() {
  const Io<void> locked = lock();
  if (locked) return {};
  if (locked.error() != std::errc::operation_would_block)
    return failure("lock", "", locked.error());
  return Failure{fmt::format("{} is in use by another koine process", path_of(""))};
}

Failure Disk::failure(std::string_view action, const std::string& name,
                      std::error_code error) const {
  return {fmt::format("cannot {} {}: {}", action, path_of(name), error.message())};
}

}  // namespace koine
