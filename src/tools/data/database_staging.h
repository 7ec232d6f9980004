#pragma once

#include <map>

#include "journal/postgres/replacement.h"
#include "tools/data/database.h"
#include "tools/data/staging.h"

namespace koine::data {

/// Builds journals that have no host, and gives them their hosts in one transaction.
class DatabaseStaging final : public Staging {
 public:
  /// Requires: `database` outlives this.
  explicit DatabaseStaging(Database& database) : database_(database) {}
  DatabaseStaging(const DatabaseStaging&) = delete;
  DatabaseStaging& operator=(const DatabaseStaging&) = delete;
  ~DatabaseStaging() override;

  /// Call it first. It makes the tables, and clears away what an earlier import has left.
  Result<void> begin();
  Result<Host*> stage(const std::string& name) override;
  Result<void> install() override;

 private:
  Database& database_;
  std::map<std::string, Host> hosts_;
  std::vector<postgres::Replacement> replacements_;
};

}  // namespace koine::data
