#include "journal/file/data_directory.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "base/percent.h"
#include "journal/file/posix_disk.h"

namespace koine {
namespace {

constexpr std::string_view host_prefix = "host-";

/// Percent-encoded, so that no name can reach outside the directory.
std::string directory_name(std::string_view host) {
  std::string name(host_prefix);
  for (const char character : host) {
    const auto byte = static_cast<unsigned char>(character);
    if (std::isalnum(byte) != 0 || character == '-' || character == '_' || character == '.') {
      name += character;
    } else {
      name += fmt::format("%{:02X}", byte);
    }
  }
  return name;
}

}  // namespace

Result<DataDirectory> DataDirectory::open(const std::string& path, IfMissing if_missing) {
  auto root = if_missing == IfMissing::Create ? create_posix_disk(path) : open_posix_disk(path);
  KOINE_TRY(root);
  KOINE_TRY((*root)->claim());
  return DataDirectory(std::move(*root));
}

Result<std::vector<std::string>> DataDirectory::host_names() const {
  const auto names = root_->list();
  if (!names) return root_->failure("list", "", names.error());
  std::vector<std::string> hosts;
  for (const std::string& name : *names) {
    if (!name.starts_with(host_prefix)) continue;
    std::string host = percent_decoded(name.substr(host_prefix.size()));
    if (directory_name(host) == name) hosts.push_back(std::move(host));
  }
  std::ranges::sort(hosts);
  return hosts;
}

Result<std::unique_ptr<Disk>> DataDirectory::open_host(std::string_view name) const {
  return create_posix_disk(root_->path_of(directory_name(name)));
}

Result<void> DataDirectory::remove_host(std::string_view name) const {
  const std::string directory = directory_name(name);
  const std::string remains = "gone-" + directory;
  const Io<void> renamed = root_->rename(directory, remains);
  if (!renamed && renamed.error() != std::errc::no_such_file_or_directory)
    return root_->failure("rename", directory, renamed.error());
  const auto sync = [this]() -> Result<void> {
    const Io<void> synced = root_->sync_names();
    if (!synced) return root_->failure("sync", "", synced.error());
    return {};
  };
  KOINE_TRY(sync());
  std::error_code error;
  std::filesystem::remove_all(root_->path_of(remains), error);
  if (error) return root_->failure("remove", remains, error);
  return sync();
}

}  // namespace koine
