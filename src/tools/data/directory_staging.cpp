#include "tools/data/directory_staging.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "journal/file/posix_disk.h"
#include "tools/data/file_log.h"
#include "tools/data/salvage.h"

namespace koine::data {
namespace {

namespace fs = std::filesystem;

Result<void> move_directory(const fs::path& from, const fs::path& to, unsigned flags) {
  if (::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), flags) < 0) {
    const std::string cause = std::generic_category().message(errno);
    return Failure{fmt::format("cannot move {} to {}: {}", from.string(), to.string(), cause)};
  }
  KOINE_TRY(sync_directory(to.parent_path()));
  return sync_directory(from.parent_path());
}

std::optional<uid_t> owner_of(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) < 0) return std::nullopt;
  return status.st_uid;
}

/// A store is private to its owner, so the broker could not open one that root made for it.
/// `sample` shows who owns what is made here, which on some file systems is not who makes it.
Result<void> require_same_owner(const DataDirectory& directory, const fs::path& sample) {
  const auto names = directory.host_names();
  KOINE_TRY(names);
  for (const std::string& name : *names) {
    const auto disk = directory.open_host(name);
    KOINE_TRY(disk);
    const std::string store = (*disk)->path_of("");
    const std::optional<uid_t> owner = owner_of(store);
    if (!owner || owner == owner_of(sample)) continue;
    return Failure{fmt::format(
        "{} belongs to user {}, who could not open a store that another user makes; run this as "
        "that user",
        store, *owner)};
  }
  return {};
}

}  // namespace

DirectoryStaging::DirectoryStaging(const DataDirectory& directory, fs::path path)
    : directory_(directory), path_(std::move(path)), work_path_(path_ / "unfinished") {}

DirectoryStaging::~DirectoryStaging() {
  std::error_code ignored;
  fs::remove_all(work_path_, ignored);
}

Result<Staging::Host*> DirectoryStaging::stage(const std::string& name) {
  if (const auto staged = hosts_.find(name); staged != hosts_.end()) return &staged->second;
  if (!work_) {
    // What a crash left here is never the only copy of anything.
    std::error_code error;
    fs::remove_all(work_path_, error);
    if (error) {
      return Failure{fmt::format("cannot remove {}: {}", work_path_.string(), error.message())};
    }
    auto work = DataDirectory::open(work_path_, DataDirectory::IfMissing::Create);
    KOINE_TRY(work);
    KOINE_TRY(require_same_owner(directory_, work_path_));
    work_ = std::move(*work);
  }
  auto disk = work_->open_host(name);
  KOINE_TRY(disk);
  auto log = create_file_log(**disk);
  KOINE_TRY(log);
  disks_.push_back(std::move(*disk));
  Host& host = hosts_[name] = {StoreBuilder::create(std::move(*log))};
  const auto present = directory_.host_names();
  KOINE_TRY(present);
  if (std::ranges::count(*present, name) == 0) return &host;
  const auto old_disk = directory_.open_host(name);
  KOINE_TRY(old_disk);
  Result<HostReport> before = salvage_host(
      **old_disk, name, [&host](const item::Item& item) { return host.builder->add(item); });
  KOINE_TRY(before);
  host.before = std::move(*before);
  host.builder->close_offsets();
  return &host;
}

Result<void> DirectoryStaging::install() {
  KOINE_TRY(finish());
  return swap_in(work_path_);
}

Result<std::string> DirectoryStaging::install_keeping_originals() {
  KOINE_TRY(finish());
  fs::path kept;
  std::error_code ignored;
  for (int number = 1; kept.empty() || fs::exists(kept, ignored); ++number) {
    kept = path_ / fmt::format("before-repair-{}", number);
  }
  // Renamed first, so that no crash leaves an original where the next run would delete it.
  KOINE_TRY(move_directory(work_path_, kept, 0));
  KOINE_TRY(swap_in(kept));
  return kept.string();
}

Result<void> DirectoryStaging::finish() {
  for (auto& [name, host] : hosts_) KOINE_TRY(host.builder->finish());
  return {};
}

Result<void> DirectoryStaging::swap_in(const fs::path& from) {
  for (const auto& disk : disks_) {
    const fs::path leaf = fs::path(disk->path_of("")).filename();
    std::error_code ignored;
    // With two renames, a crash could leave no store, and a broker would start an empty one.
    const unsigned flags = fs::exists(path_ / leaf, ignored) ? RENAME_EXCHANGE : 0;
    KOINE_TRY(move_directory(from / leaf, path_ / leaf, flags));
  }
  return {};
}

}  // namespace koine::data
