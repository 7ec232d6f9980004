#include "core/key_holders.h"

#include <algorithm>
#include <map>

namespace koine {

const Consumer* KeyHolders::locker_of(std::string_view key) const {
  if (lockers_.empty()) return nullptr;
  const auto found = lockers_.find(key);
  return found == lockers_.end() ? nullptr : found->second;
}

const Consumer* KeyHolders::keeper_of(const Lane& lane, std::string_view key) const {
  if (keepers_.empty() || key.empty()) return nullptr;
  const auto found = keepers_.find(bucket_of(lane, hash_of(key)));
  return found == keepers_.end() ? nullptr : found->second;
}

void KeyHolders::lock(const Consumer& consumer) { lockers_[consumer.spec.key] = &consumer; }

void KeyHolders::keep(Lane& lane, Offset offset, std::string_view key, const Consumer& consumer) {
  const std::uint16_t hash = hash_of(key);
  keepers_.emplace(bucket_of(lane, hash), &consumer);
  if (const auto taken = lane.taken.find(offset); taken != lane.taken.end()) {
    taken->second.key_hash = hash;
  }
}

void KeyHolders::deal_in(const Consumer& newcomer) {
  const Group& group = *newcomer.group;
  const std::optional<std::uint32_t> partition = newcomer.spec.partition;
  // In order, so that a run can be repeated.
  std::map<Bucket, std::size_t> lease_counts;
  for (const Lane& lane : group.lanes) {
    if (partition.value_or(lane.slot()) != lane.slot()) continue;
    for (const auto& [offset, taken] : lane.taken) {
      if (taken.leased && taken.key_hash) ++lease_counts[bucket_of(lane, *taken.key_hash)];
    }
  }
  erase_if(keepers_, [&](const auto& it) {
    const bool is_in_reach = !partition || it.first >> 16U == *partition;
    return is_in_reach && !lease_counts.contains(it.first);
  });
  const auto sharer_count = std::ranges::count_if(group.consumers, [&](const Consumer& it) {
    return it.spec.shares_keys && it.spec.partition == partition;
  });
  std::ptrdiff_t rank = 0;
  for (const auto& [bucket, count] : lease_counts) {
    if (++rank % sharer_count == 0) passing_[bucket] = {&newcomer, count};
  }
}

bool KeyHolders::on_lease_ended(const Lane& lane, std::uint16_t key_hash) {
  const auto found = passing_.find(bucket_of(lane, key_hash));
  if (found == passing_.end() || --found->second.lease_count > 0) return false;
  // One that has not been given a keyed message yet cannot keep any, and competes for it.
  if (const Consumer* heir = found->second.heir; heir->selection->owner != nullptr) {
    keepers_[found->first] = heir;
  } else {
    keepers_.erase(found->first);
  }
  passing_.erase(found);
  return true;
}

// Each partition may have consumers of its own, unless the partitions are priorities.
KeyHolders::Bucket KeyHolders::bucket_of(const Lane& lane, std::uint16_t hash) {
  const bool is_apart = lane.group->queue->spec.order == PartitionOrder::RoundRobin;
  return (is_apart ? lane.slot() << 16U : 0) | hash;
}

bool KeyHolders::release(const Consumer& consumer) {
  if (consumer.spec.key_use == KeyUse::Locks) return lockers_.erase(consumer.spec.key) > 0;
  if (consumer.spec.key_use != KeyUse::Keeps) return false;
  const bool was_heir =
      erase_if(passing_, [&consumer](const auto& it) { return it.second.heir == &consumer; }) > 0;
  return (consumer.selection->owner != nullptr &&
          erase_if(keepers_, [&consumer](const auto& it) { return it.second == &consumer; }) > 0) ||
         was_heir;
}

}  // namespace koine
