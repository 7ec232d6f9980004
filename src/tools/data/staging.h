#pragma once

#include <filesystem>
#include <map>

#include "journal/file/data_directory.h"
#include "tools/data/report.h"
#include "tools/data/store_builder.h"

namespace koine::data {

/// New stores for some of a data directory's hosts. They are built in a directory that no broker
/// reads, and each replaces its host's store in one step. What is not installed is removed.
class Staging {
 public:
  struct Host {
    std::unique_ptr<Disk> disk;
    std::unique_ptr<StoreBuilder> builder;
    /// About the store that it replaces.
    HostReport before;
  };

  /// Requires: `directory` is open at `path`, and outlives this.
  Staging(const DataDirectory& directory, std::filesystem::path path);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  /// The host's new store, which starts with all that can be saved of its present one.
  Result<Host*> stage(const std::string& name);

  /// Puts the new stores in place, and deletes those that they replace.
  Result<void> install();
  /// The same, but returns the directory in which the replaced stores are left.
  Result<std::string> install_keeping_originals();

 private:
  Result<void> finish();
  Result<void> swap_in(const std::filesystem::path& from);

  const DataDirectory& directory_;
  std::filesystem::path path_;
  std::filesystem::path work_path_;
  std::optional<DataDirectory> work_;
  std::map<std::string, Host> hosts_;
};

}  // namespace koine::data
