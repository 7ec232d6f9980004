#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "journal/file/disk.h"

namespace koine {

/// The directory that holds one journal for each virtual host. Locked while this lives.
class DataDirectory {
 public:
  enum class IfMissing : std::uint8_t { Create, Fail };

  static Result<DataDirectory> open(const std::string& path, IfMissing if_missing);

  /// The hosts that have a journal here, sorted.
  [[nodiscard]] Result<std::vector<std::string>> host_names() const;
  /// Creates the host's directory if it is missing.
  [[nodiscard]] Result<std::unique_ptr<Disk>> open_host(std::string_view name) const;
  /// Durably, and so that a crash leaves the host whole or gone. Calling it again then finishes the
  /// work. Any thread may call it. Requires: the host is not open.
  Result<void> remove_host(std::string_view name) const;

 private:
  explicit DataDirectory(std::unique_ptr<Disk> root) : root_(std::move(root)) {}

  std::unique_ptr<Disk> root_;
};

}  // namespace koine
