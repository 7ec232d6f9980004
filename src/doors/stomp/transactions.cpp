#include "doors/stomp/session.h"

namespace koine::stomp {
namespace {

constexpr std::size_t transaction_count_max = 1000;

using Entry = decltype(Session::transactions)::iterator;

Result<Entry, Refusal> find_transaction(Session& session, const Frame& frame) {
  const auto name = frame.find("transaction");
  if (!name) return missing_header("transaction");
  const auto entry = session.transactions.find(*name);
  if (entry == session.transactions.end()) {
    return Refusal{"transaction " + in_quotes(*name) + " is not open"};
  }
  return entry;
}

/// The messages that the transaction acknowledged are unacknowledged again.
void roll_back(Session& session, OpenTransaction& transaction) {
  const std::vector<Ledger::Item> items = transaction.work.roll_back();
  std::map<std::uint64_t, std::vector<Ledger::Item>> by_feed;
  for (std::size_t index = 0; index < items.size(); ++index) {
    by_feed[transaction.feed_serials[index]].push_back(items[index]);
  }
  for (const auto& [serial, its_items] : by_feed) {
    if (Feed* feed = session.feeds.with_serial(serial)) {
      feed->ledger().restore(its_items);
      continue;
    }
    for (const Ledger::Item& item : its_items) {
      std::ignore = session.handle->settle(item.lease, Settlement::Fail);
    }
  }
}

}  // namespace

Result<OpenTransaction*, Refusal> transaction_of(Session& session, const Frame& frame) {
  if (!frame.find("transaction")) return nullptr;
  const auto entry = find_transaction(session, frame);
  KOINE_TRY(entry);
  return &(*entry)->second;
}

Handled begin_transaction(Session& session, const Frame& frame) {
  const auto name = frame.find("transaction");
  if (!name) return missing_header("transaction");
  if (session.transactions.size() >= transaction_count_max) {
    return Refusal{"a connection may have " + std::to_string(transaction_count_max) +
                   " open transactions"};
  }
  if (!session.transactions.try_emplace(std::string(*name), *session.handle).second) {
    return Refusal{"transaction " + in_quotes(*name) + " is already open"};
  }
  return {};
}

Handled commit_transaction(Session& session, const Frame& frame) {
  const auto entry = find_transaction(session, frame);
  KOINE_TRY(entry);
  OpenTransaction& open = (*entry)->second;
  for (const auto& [index, schedule] : open.schedules) {
    open.work.options_of(index) = schedule.options_at(session.handle->wall_time());
  }
  bool is_refused = false;
  const Answer<void> committed =
      open.work.commit([&is_refused](const Transaction::Publish&, const PublishReceipt& receipt) {
        is_refused |= receipt.refused;
      });
  KOINE_TRY(to_handled(committed, (*entry)->first));
  session.transactions.erase(*entry);
  if (is_refused && frame.find("receipt")) {
    return Refusal{"the transaction is committed, but a full queue refused a message of it"};
  }
  return {};
}

Handled abort_transaction(Session& session, const Frame& frame) {
  const auto entry = find_transaction(session, frame);
  KOINE_TRY(entry);
  roll_back(session, (*entry)->second);
  session.transactions.erase(*entry);
  return {};
}

}  // namespace koine::stomp
