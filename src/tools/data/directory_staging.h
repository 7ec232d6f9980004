#pragma once

#include <filesystem>
#include <map>

#include "journal/file/data_directory.h"
#include "tools/data/staging.h"

namespace koine::data {

/// Builds the stores in a directory that no broker reads. Each replaces its host's in one step.
class DirectoryStaging final : public Staging {
 public:
  /// Requires: `directory` is open at `path`, and outlives this.
  DirectoryStaging(const DataDirectory& directory, std::filesystem::path path);
  DirectoryStaging(const DirectoryStaging&) = delete;
  DirectoryStaging& operator=(const DirectoryStaging&) = delete;
  ~DirectoryStaging() override;

  Result<Host*> stage(const std::string& name) override;
  Result<void> install() override;
  /// The same, but returns the directory in which the replaced stores are left.
  Result<std::string> install_keeping_originals();

 private:
  Result<void> finish();
  Result<void> swap_in(const std::filesystem::path& from);

  const DataDirectory& directory_;
  std::filesystem::path path_;
  std::filesystem::path work_path_;
  std::optional<DataDirectory> work_;
  std::vector<std::unique_ptr<Disk>> disks_;
  std::map<std::string, Host> hosts_;
};

}  // namespace koine::data
