#include "tools/data/database.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "journal/postgres/log.h"
#include "journal/postgres/roll.h"
#include "tools/data/mender.h"
#include "tools/data/walk.h"

namespace koine::data {
namespace {

using postgres::JournalRow;

constexpr Millis database_patience{60'000};

/// Fetches all that is expected with one query.
class RowSource final : public PayloadSource {
 public:
  RowSource(postgres::Session& session, postgres::JournalId journal)
      : session_(session), journal_(journal) {}

  Result<void> expect(std::vector<Extent> extents) override {
    std::ranges::sort(extents, {}, &Extent::position);
    starts_.clear();
    std::size_t start = 0;
    for (const Extent& extent : extents)
      starts_.push_back(std::exchange(start, start + extent.size));
    read_.extents = std::move(extents);
    read_payloads(session_, journal_, read_);
    if (read_.failure) return *read_.failure;
    return {};
  }

  Result<ByteView> read(Extent extent) override {
    const auto found =
        std::ranges::lower_bound(read_.extents, extent.position, {}, &Extent::position);
    return read_.bytes.view().substr(starts_.at(found - read_.extents.begin()), extent.size);
  }

  [[nodiscard]] Fault fault_at(Position position, std::string what) const override {
    return {postgres::log_table(journal_), position, std::move(what)};
  }

 private:
  postgres::Session& session_;
  postgres::JournalId journal_;
  Read read_;
  /// Of each extent, in the bytes that were read.
  std::vector<std::size_t> starts_;
};

}  // namespace

Database::Database(std::string url) : session_({std::move(url), "koine tool"}, database_patience) {}

Result<Report> Database::read_hosts(const item::Sink& sink) {
  const Result<bool> has_tables = postgres::has_tables(session_);
  KOINE_TRY(has_tables);
  const Failure empty{"the database holds no data of Koine's"};
  if (!*has_tables) return empty;
  const auto journals = idle_journals();
  KOINE_TRY(journals);
  if (journals->empty()) return empty;
  Report report;
  for (const JournalRow& journal : *journals) {
    Result<HostReport> host = read_host(journal, sink);
    KOINE_TRY(host);
    report.hosts.push_back(std::move(*host));
  }
  // Nothing is locked, so what was read counts only if nothing has moved.
  const auto after = idle_journals();
  KOINE_TRY(after);
  if (*after != *journals) return Failure{"the journals changed while they were read"};
  return report;
}

Result<HostReport> Database::read_host(const JournalRow& journal, const item::Sink& sink) {
  HostReport report{.name = journal.host, .epoch = journal.epoch};
  RowSource source(session_, journal.id);
  Mender mender(journal.segment_size);
  postgres::Replayer replayer(journal.id);
  const Result<void> replayed =
      replayer.catch_up(session_, [&mender](ByteView records) { return mender.replay(records); });
  if (replayer.is_lost()) {
    report.faults.push_back(source.fault_at(replayer.head(), replayed.error().message));
    return report;
  }
  KOINE_TRY(replayed);
  KOINE_TRY(walk_host(source, mender, sink, report));
  return report;
}

Result<std::vector<JournalRow>> Database::idle_journals() {
  Result<postgres::Roll> roll = call_roll(session_);
  KOINE_TRY(roll);
  if (roll->brokers.empty()) return std::move(roll->journals);
  return Failure{fmt::format("the database is in use by the broker '{}'; stop every broker first",
                             printable(roll->brokers.front().name))};
}

}  // namespace koine::data
