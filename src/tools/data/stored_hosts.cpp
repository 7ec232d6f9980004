#include "tools/data/stored_hosts.h"

#include <fmt/core.h>

#include "base/text.h"
#include "tools/data/database.h"
#include "tools/data/salvage.h"

namespace koine::data {

Result<Report> read_hosts(const DataDirectory& directory, const std::string& path,
                          const item::Sink& sink) {
  const auto names = directory.host_names();
  KOINE_TRY(names);
  if (names->empty()) return Failure{fmt::format("{} holds no data of Koine's", path)};
  Report report;
  for (const std::string& name : *names) {
    const auto disk = directory.open_host(name);
    KOINE_TRY(disk);
    Result<HostReport> host = salvage_host(**disk, name, sink);
    KOINE_TRY(host);
    report.hosts.push_back(std::move(*host));
  }
  return report;
}

Result<Report> read_hosts(const Storage& storage, const item::Sink& sink) {
  if (storage.journal_url) return Database(*storage.journal_url).read_hosts(sink);
  const auto directory = DataDirectory::open(storage.data_dir, DataDirectory::IfMissing::Fail);
  KOINE_TRY(directory);
  return read_hosts(*directory, storage.data_dir, sink);
}

Result<void> require_whole(const HostReport& host, const Storage& storage) {
  for (const Fault& fault : host.faults) {
    if (fault.is_harmless) continue;
    return Failure{fmt::format(
        "virtual host '{}' is damaged ({} at byte {}: {}); see koine check{}", printable(host.name),
        fault.file, fault.byte, fault.what, storage.journal_url ? "" : " and koine repair")};
  }
  return {};
}

}  // namespace koine::data
