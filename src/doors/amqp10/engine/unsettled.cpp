#include "doors/amqp10/engine/unsettled.h"

#include "doors/amqp10/engine/client.h"
#include "wire/amqp10/reader.h"

namespace koine::amqp10 {
namespace {

/// An answer repeats the kind of the client's outcome and no more: any error reads as a failure.
std::string bare_outcome(Descriptor kind) {
  switch (kind) {
    case Descriptor::Released: return encode(Released{});
    case Descriptor::Modified: return encode(Modified{});
    case Descriptor::Rejected: return encode(Rejected{});
    default: return encode(Accepted{});
  }
}

}  // namespace

std::uint32_t Unsettled::add(Outlet& outlet, const LeaseToken* lease) {
  if (lease != nullptr) {
    entries_.emplace_hint(entries_.end(), next_number_, Entry{&outlet, *lease});
    ++outlet.unsettled_count;
  }
  return static_cast<std::uint32_t>(next_number_++);
}

Handled Unsettled::apply(const Disposition& disposition) {
  Encoded state = disposition.state;
  OpenTransaction* transaction = nullptr;
  const auto within = read_as<TransactionalState>(Item::of(state));
  if (within) {
    const auto found = client_.transactions.find(within->txn_id.bytes);
    if (found) transaction = *found;
    // Some clients repeat the state when they settle, after the transaction has ended.
    state = found ? within->outcome : Encoded();
  }
  const std::optional<Outcome> outcome = Outcome::of(state);
  if (!outcome && !disposition.settled) return {};
  const auto next_id = static_cast<std::uint32_t>(next_number_);
  const std::uint64_t age = next_id - disposition.first;
  const std::uint64_t count =
      std::uint64_t{disposition.last.value_or(disposition.first) - disposition.first} + 1;
  if (age > next_number_) return {};
  const std::uint64_t first = next_number_ - age;
  for (auto it = entries_.lower_bound(first); it != entries_.end() && it->first < first + count;) {
    Entry& entry = it->second;
    const bool is_done =
        settle(it->first, entry, outcome ? *outcome : entry.outlet->default_outcome(),
               disposition.settled, transaction);
    it = is_done ? erase(it) : std::next(it);
  }
  return {};
}

bool Unsettled::settle(std::uint64_t number, Entry& entry, const Outcome& outcome, bool is_settled,
                       OpenTransaction* transaction) {
  if (entry.is_in_transaction) return is_settled;
  HostHandle& handle = *client_.handle;
  const auto settlement = entry.outlet->interpret(entry.lease, outcome);
  if (!settlement) {
    if (transaction != nullptr) transaction->spoil(settlement.error().description);
    if (!is_settled) answer(number, encode(Rejected{settlement.error().to_fault()}));
    if (is_settled) std::ignore = handle.settle(entry.lease, Settlement::Fail);
    // One that is still leased must go back when its link ends.
    return is_settled || !handle.is_live(entry.lease);
  }
  if (transaction != nullptr) {
    transaction->retire({weak_from_this(), number, entry.lease, *settlement, outcome.kind});
    entry.is_in_transaction = true;
    if (!is_settled && entry.outlet->awaits_answers()) {
      // Its client would wait for this before it commits.
      answer(number, encode(TransactionalState{{transaction->id()}, {bare_outcome(outcome.kind)}}));
      return true;
    }
    return is_settled;
  }
  std::ignore = handle.settle(entry.lease, *settlement);
  if (!is_settled) {
    handle.hold_for_settlements();
    answer(number, bare_outcome(outcome.kind));
  }
  return true;
}

void Unsettled::give_up(Outlet* outlet, Parting parting) {
  for (auto it = entries_.begin();
       it != entries_.end() && (outlet == nullptr || outlet->unsettled_count > 0);) {
    const Entry& entry = it->second;
    if (outlet != nullptr && entry.outlet != outlet) {
      ++it;
      continue;
    }
    if (const auto settlement = entry.outlet->on_parting(parting);
        settlement && !entry.is_in_transaction) {
      std::ignore = client_.handle->settle(entry.lease, *settlement);
    }
    it = erase(it);
  }
}

void Unsettled::sweep() {
  if (entries_.size() < sweep_size_) return;
  for (auto it = entries_.begin(); it != entries_.end();) {
    it = client_.handle->is_live(it->second.lease) ? std::next(it) : erase(it);
  }
  sweep_size_ = sweep_size_min + (2 * entries_.size());
}

void Unsettled::on_committed(std::uint64_t number, Descriptor outcome) {
  const auto found = entries_.find(number);
  if (found == entries_.end()) return;
  erase(found);
  answer(number, bare_outcome(outcome));
}

bool Unsettled::on_rolled_back(std::uint64_t number) {
  const auto found = entries_.find(number);
  if (found != entries_.end()) found->second.is_in_transaction = false;
  return found != entries_.end();
}

Unsettled::Entries::iterator Unsettled::erase(Entries::iterator entry) {
  --entry->second.outlet->unsettled_count;
  return entries_.erase(entry);
}

void Unsettled::answer(std::uint64_t number, ByteView state) {
  write_frame(
      client_.link.out(), channel_,
      Disposition{.first = static_cast<std::uint32_t>(number), .settled = true, .state = {state}});
}

}  // namespace koine::amqp10
