#include "journal/postgres/roll.h"

#include <algorithm>
#include <array>
#include <utility>

namespace koine::postgres {

namespace {

/// A process that was paused between a statement and its commit holds its locks meanwhile.
Result<void> bury_dead(Session& session) {
  KOINE_TRY(session.run({R"(
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity, koine_brokers
    WHERE lease_until < now() AND application_name = application AND usename = session_user
      AND datname = current_database() AND xact_start < lease_until AND pid <> pg_backend_pid())"}));
  KOINE_TRY(session.run({R"(
    DELETE FROM koine_brokers
    WHERE id IN (SELECT id FROM koine_brokers WHERE lease_until < now() FOR UPDATE SKIP LOCKED))"}));
  return {};
}

}  // namespace

const BrokerRow* Roll::owner_of(const JournalRow& journal) const {
  const auto found = std::ranges::find(brokers, journal.owner, &BrokerRow::id);
  return found != brokers.end() ? &*found : nullptr;
}

Result<void> enrol(Session& session, const BrokerRow& broker, Millis lease) {
  KOINE_TRY(session.run({R"(
    INSERT INTO koine_brokers VALUES ($1::text, current_setting('application_name'), $2::text,
      $3::text, now() + $4::bigint * interval '1 millisecond', false))",
                         {broker.id, broker.name, broker.address, lease.count()}}));
  return {};
}

Result<bool> renew(Session& session, const BrokerRow& broker, Millis lease) {
  const Result<Rows> renewed =
      session.run({R"(
    UPDATE koine_brokers SET lease_until = now() + $2::bigint * interval '1 millisecond', is_taking = $3::boolean,
      catalog_head = $4::bigint
    WHERE id = $1::text AND lease_until > clock_timestamp() RETURNING id)",
                   {broker.id, lease.count(), broker.is_taking ? 1 : 0, broker.catalog_head},
                   true});
  KOINE_TRY(renewed);
  return renewed->size() > 0;
}

Result<void> leave(Session& session, const std::string& broker) {
  KOINE_TRY(session.run({"DELETE FROM koine_brokers WHERE id = $1::text", {broker}}));
  return {};
}

Result<void> give_up(Session& session, JournalId journal, Epoch epoch) {
  KOINE_TRY(session.run(
      {"UPDATE koine_journals SET owner = NULL WHERE id = $1::bigint AND epoch = $2::bigint",
       {journal, epoch}}));
  return {};
}

Result<Roll> call_roll(Session& session) {
  // The journals come first: an owner has enrolled before it claims, so it is never seen as dead.
  const auto results = session.run(std::array{
      select_journals(), Statement{"SELECT id, name, address, is_taking, lease_until < "
                                   "now(), catalog_head FROM koine_brokers ORDER BY name, id",
                                   {},
                                   true}});
  KOINE_TRY(results);
  Roll roll{.journals = read_journal_rows(results->front())};
  const Rows& rows = results->back();
  for (int row = 0; row < rows.size(); ++row) {
    if (rows.flag(row, 4)) continue;
    roll.brokers.push_back({std::string(rows.bytes(row, 0)), std::string(rows.bytes(row, 1)),
                            std::string(rows.bytes(row, 2)), rows.flag(row, 3),
                            rows.number(row, 5)});
  }
  if (std::cmp_less(roll.brokers.size(), rows.size())) std::ignore = bury_dead(session);
  return roll;
}

}  // namespace koine::postgres
