#include "sdk/pulsar/ledger.h"

namespace koine::sdk {
namespace {

/// So many that came early may wait outside the window, where they hold up no other.
constexpr std::size_t early_count_free = 128;

}  // namespace

void PulsarLedger::add(std::uint64_t consumer_id, PulsarEntry entry, std::optional<Instant> due) {
  Open open{consumer_id, std::move(entry.ids)};
  open.unsettled.resize((entry.members.size() + 63) / 64);
  ++entry_count_;
  for (std::size_t index = 0; index < entry.members.size(); ++index) {
    std::optional<Delivery>& member = entry.members[index];
    if (!member) continue;
    member->receipt = Receipt(entry_count_, index);
    open.unsettled[index / 64] |= std::uint64_t{1} << index % 64;
    open.fetched_count = ++open.unsettled_count;
    if (due)
      early_.emplace(*due, std::move(*member));
    else
      ready_.push_back(std::move(*member));
  }
  if (open.fetched_count > 0) entries_.emplace(entry_count_, std::move(open));
}

std::optional<Delivery> PulsarLedger::take(Instant now) {
  while (next_due() <= now) ready_.push_back(std::move(early_.extract(early_.begin()).mapped()));
  if (ready_.empty()) return std::nullopt;
  Delivery delivery = std::move(ready_.front());
  ready_.pop_front();
  held_.insert(receipt_of(delivery));
  return delivery;
}

bool PulsarLedger::holds(const Delivery& delivery) const {
  return held_.contains(receipt_of(delivery));
}

bool PulsarLedger::is_alone(const Delivery& delivery) const {
  return entries_.at(receipt_of(delivery).first).fetched_count == 1;
}

void PulsarLedger::settle(const Delivery& delivery, Ids& ids) {
  const auto [number, index] = receipt_of(delivery);
  if (held_.erase({number, index}) == 0) return;
  Open& open = entries_.at(number);
  open.unsettled[index / 64] &= ~(std::uint64_t{1} << index % 64);
  if (--open.unsettled_count > 0) return;
  std::ranges::move(open.ids, std::back_inserter(ids[open.consumer_id]));
  entries_.erase(number);
}

void PulsarLedger::put_back(const Delivery& delivery) {
  held_.erase(receipt_of(delivery));
  ready_.push_front(delivery);
}

PulsarLedger::Ids PulsarLedger::partly_settled() const {
  Ids ids;
  for (const auto& [number, open] : entries_) {
    if (open.unsettled_count < open.fetched_count)
      ids[open.consumer_id].emplace_back(open.ids.front()).ack_set = open.unsettled;
  }
  return ids;
}

void PulsarLedger::clear() {
  entries_.clear();
  ready_.clear();
  early_.clear();
  held_.clear();
}

std::size_t PulsarLedger::load() const {
  return held_.size() + ready_.size() + early_.size() - std::min(early_.size(), early_count_free);
}

PulsarLedger::Receipt PulsarLedger::receipt_of(const Delivery& delivery) {
  return std::any_cast<Receipt>(delivery.receipt);
}

}  // namespace koine::sdk
