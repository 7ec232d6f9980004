#include <fmt/core.h>

#include "tools/data/commands.h"
#include "tools/data/directory_staging.h"
#include "tools/data/stored_hosts.h"

namespace koine::data {
namespace {

Result<void> discard(const item::Item&) { return {}; }

}  // namespace

Result<Report> check(const Storage& storage) {
  Result<Report> report = read_hosts(storage, discard);
  KOINE_TRY(report);
  report->ok = report->fault_count() == 0;
  const std::string_view cure = storage.journal_url
                                    ? "Restore the database from a backup."
                                    : "koine repair saves the rest, and keeps the original.";
  report->verdict =
      report->ok ? "No faults." : fmt::format("Faults: {}. {}", report->fault_count(), cure);
  return report;
}

Result<Report> repair(const std::string& data_dir) {
  const auto directory = DataDirectory::open(data_dir, DataDirectory::IfMissing::Fail);
  KOINE_TRY(directory);
  Result<Report> report = read_hosts(*directory, data_dir, discard);
  KOINE_TRY(report);
  if (report->fault_count() == 0) {
    report->verdict = "No faults, so nothing was changed.";
    return report;
  }
  DirectoryStaging staging(*directory, data_dir);
  for (HostReport& host : report->hosts) {
    if (host.faults.empty()) continue;
    const Result<Staging::Host*> staged = staging.stage(host.name);
    KOINE_TRY(staged);
    // A failing disk may give less on the second reading, and that is the one that counts.
    host = (*staged)->before;
  }
  const Result<std::string> original = staging.install_keeping_originals();
  KOINE_TRY(original);
  report->original = *original;
  report->verdict = fmt::format("Repaired. The original is kept, untouched, in {}", *original);
  return report;
}

}  // namespace koine::data
