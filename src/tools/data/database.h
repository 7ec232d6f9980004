#pragma once

#include "journal/postgres/tables.h"
#include "tools/data/item.h"
#include "tools/data/report.h"

namespace koine::data {

/// The journals in one PostgreSQL schema, while no broker uses them.
class Database {
 public:
  explicit Database(std::string url);

  /// Gives `sink` each host in turn. Fails if there is none, or if a broker has come meanwhile.
  Result<Report> read_hosts(const item::Sink& sink);
  /// As `salvage_host`, but a damaged log leaves nothing to give.
  Result<HostReport> read_host(const postgres::JournalRow& journal, const item::Sink& sink);
  /// Fails while any broker's lease lives.
  Result<std::vector<postgres::JournalRow>> idle_journals();

  [[nodiscard]] postgres::Session& session() { return session_; }

 private:
  postgres::Session session_;
};

}  // namespace koine::data
