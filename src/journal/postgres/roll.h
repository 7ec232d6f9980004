#pragma once

#include "journal/postgres/tables.h"

namespace koine::postgres {

// Which brokers are alive, by leases on the database's clock. Nothing here makes anything safe: it
// only says when a host is to be taken over.

struct BrokerRow {
  /// New for each lease. One that has run out is never renewed.
  std::string id;
  std::string name;
  /// Where the other brokers reach it.
  std::string address;
  /// It is following the journals, and is not stopping.
  bool is_taking = false;
  /// How far it has read the journal of users and policies.
  Position catalog_head = 0;
};

struct Roll {
  /// The live ones, by name.
  std::vector<BrokerRow> brokers;
  /// By host. The owner of one may be dead.
  std::vector<JournalRow> journals;

  /// Null if it has no owner that lives.
  [[nodiscard]] const BrokerRow* owner_of(const JournalRow& journal) const;
};

Result<void> enrol(Session& session, const BrokerRow& broker, Millis lease);
/// False if the lease has run out.
Result<bool> renew(Session& session, const BrokerRow& broker, Millis lease);
/// Others take over at once. Requires: the broker serves no host any more.
Result<void> leave(Session& session, const std::string& broker);
/// The same for one host, unless its epoch has changed.
Result<void> give_up(Session& session, JournalId journal, Epoch epoch);

/// It also clears away the dead, with any transaction that they have left open.
Result<Roll> call_roll(Session& session);

}  // namespace koine::postgres
