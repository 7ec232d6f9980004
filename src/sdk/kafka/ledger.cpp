#include "sdk/kafka/ledger.h"

#include <algorithm>

namespace koine::sdk {

std::optional<KafkaPlace> OffsetLedger::hand_out(const KafkaPartition& partition,
                                                 std::int64_t offset) {
  Account& account = accounts_[partition];
  // Offsets go back unasked when a topic has been made anew, and the old ones then mean nothing.
  if (account.tenure == 0 || offset < account.position)
    account = {.tenure = ++tenure_count_, .committed = offset};
  account.position = offset + 1;
  // These are no longer in the log.
  while (!account.given_back.empty() && *account.given_back.begin() < offset)
    account.unsettled.erase(account.given_back.extract(account.given_back.begin()).value());
  if (offset < account.end && account.given_back.erase(offset) == 0) return std::nullopt;
  account.unsettled.insert(offset);
  account.end = std::max(account.end, offset + 1);
  return KafkaPlace{partition, offset, account.tenure};
}

bool OffsetLedger::holds(const KafkaPlace& place) const {
  const auto found = accounts_.find(place.partition);
  return found != accounts_.end() && found->second.tenure == place.tenure &&
         found->second.unsettled.contains(place.offset) &&
         !found->second.given_back.contains(place.offset);
}

bool OffsetLedger::settle(const KafkaPlace& place) {
  if (!holds(place)) return false;
  accounts_.at(place.partition).unsettled.erase(place.offset);
  return true;
}

bool OffsetLedger::give_back(const KafkaPlace& place) {
  Account& account = accounts_.at(place.partition);
  account.given_back.insert(place.offset);
  if (account.position <= place.offset) return false;
  account.position = place.offset;
  return true;
}

OffsetLedger::Offsets OffsetLedger::due() const {
  Offsets offsets;
  for (const auto& [partition, account] : accounts_) {
    if (account.settled_end() > account.committed) offsets[partition] = account.settled_end();
  }
  return offsets;
}

void OffsetLedger::note_committed(const Offsets& offsets) {
  for (const auto& [partition, offset] : offsets) {
    const auto found = accounts_.find(partition);
    if (found != accounts_.end() && offset <= found->second.settled_end())
      found->second.committed = offset;
  }
}

}  // namespace koine::sdk
