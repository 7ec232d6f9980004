#include "core/key_order.h"

#include "core/lane.h"

namespace koine {

template <typename Change>
void KeyOrder::update(Keys::iterator key, Change change) {
  Key& state = key->second;
  const auto is_free = [&state] { return state.leases == 0 && !state.parked.empty(); };
  if (is_free()) free_.erase(state.parked.first_run().first);
  change(state);
  if (is_free()) free_.emplace(state.parked.first_run().first, key);
  if (state.leases > 0 || !state.parked.empty()) return;
  if (recent_ == key) recent_.reset();
  keys_.erase(key);
}

std::optional<Offset> KeyOrder::next_for(const Lane& lane, std::uint64_t taker) {
  while (taker != 0 && recent_ && (*recent_)->second.leases > 0 &&
         (*recent_)->second.taker == taker && !(*recent_)->second.parked.empty()) {
    if (const std::optional<Offset> head = try_head(lane, *recent_)) return head;
  }
  while (!free_.empty()) {
    if (const std::optional<Offset> head = try_head(lane, free_.begin()->second)) return head;
  }
  return std::nullopt;
}

std::optional<Offset> KeyOrder::try_head(const Lane& lane, Keys::iterator key) {
  const Offset head = key->second.parked.first_run().first;
  if (lane.is_ready(head)) return head;
  update(key, [&](Key& state) { parked_count_ -= state.parked.erase(Run::of(head)); });
  return std::nullopt;
}

std::optional<Offset> KeyOrder::next_unseen(const Lane& lane) const {
  if (parked_count_ >= parked_max) return std::nullopt;
  const std::optional<Offset> returned = lane.returned.first_from(returned_end_);
  return returned ? returned : lane.fresh.first_from(fresh_end_);
}

std::optional<Offset> KeyOrder::next_held(const Lane& lane) {
  const std::optional<Offset> next = lane.backing_off.first_from(held_end_);
  // All that back off from now on have been leased through this.
  if (!next) held_end_ = UINT64_MAX;
  return next;
}

void KeyOrder::see(const Lane& lane, Offset offset, std::string_view key) {
  if (lane.backing_off.contains(offset)) {
    held_end_ = offset + 1;
    on_leased(offset, key, 0);
    return;
  }
  (lane.returned.contains(offset) ? returned_end_ : fresh_end_) = offset + 1;
  recent_ = key_named(key);
  update(*recent_, [&](Key& state) { park(state, offset); });
}

void KeyOrder::on_leased(Offset offset, std::string_view key, std::uint64_t taker) {
  if (key.empty()) return;
  recent_ = leased_[offset] = key_named(key);
  update(*recent_, [&](Key& state) {
    parked_count_ -= state.parked.erase(Run::of(offset));
    ++state.leases;
    state.taker = taker;
    state.holder = offset;
  });
}

void KeyOrder::on_lease_ended(Offset offset) {
  const auto found = leased_.find(offset);
  if (found == leased_.end()) {
    returned_end_ = std::min(returned_end_, offset);
    return;
  }
  update(found->second, [&](Key& state) {
    --state.leases;
    park(state, offset);
  });
  leased_.erase(found);
}

std::optional<Offset> KeyOrder::holder_of(std::string_view key) const {
  const auto found = keys_.find(key);
  if (found == keys_.end() || found->second.leases == 0) return std::nullopt;
  if (leased_.contains(found->second.holder)) return found->second.holder;
  // The last of a batch has been settled before the others.
  constexpr std::size_t looks_max = 1024;
  auto next = leased_.begin();
  for (std::size_t looks = 0; next != leased_.end() && looks < looks_max; ++next, ++looks) {
    if (next->second == found) return next->first;
  }
  return found->second.holder;
}

KeyOrder::Keys::iterator KeyOrder::key_named(std::string_view name) {
  const auto found = keys_.find(name);
  return found != keys_.end() ? found : keys_.emplace(name, Key{}).first;
}

void KeyOrder::park(Key& key, Offset offset) {
  if (key.parked.contains(offset)) return;
  key.parked.insert(Run::of(offset));
  ++parked_count_;
}

}  // namespace koine
