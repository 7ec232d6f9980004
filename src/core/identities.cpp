#include "core/identities.h"

#include <algorithm>

namespace koine {

void Identities::add(const Memory& memory) {
  if (!memory.is_promised && (memory.tag & by_policy) != 0) {
    if (by_policy_count_ == by_policy_max) make_room_by_policy();
    ++by_policy_count_;
    by_key_[memory.key] = &by_policy_[memory.key[0]].emplace_back(memory);
    return;
  }
  if (!memory.is_promised && others_.size() == count_max) forget_oldest(others_);
  by_key_[memory.key] = &(memory.is_promised ? promised_ : others_).emplace_back(memory);
}

WallTime Identities::last_forgotten_at(Id queue) const {
  const auto found = by_policy_.find(queue);
  if (found == by_policy_.end()) return {};
  // Those with no time only cancel earlier ones.
  const auto last = std::find_if(found->second.rbegin(), found->second.rend(),
                                 [](const Memory& it) { return it.until != WallTime(); });
  return last != found->second.rend() ? last->until : WallTime();
}

void Identities::make_room_by_policy() {
  constexpr std::size_t forgotten_at_once = 1024;
  std::deque<Memory>& longest = std::ranges::max_element(by_policy_, {}, [](const auto& it) {
                                  return it.second.size();
                                })->second;
  const std::size_t count = std::min(longest.size(), forgotten_at_once);
  for (std::size_t index = 0; index < count; ++index) forget_oldest(longest);
  by_policy_count_ -= count;
  forgotten_early_count_ += count;
}

void Identities::forget_expired(WallTime now) {
  forget_expired(promised_, now);
  forget_expired(others_, now);
  if (by_policy_.empty()) return;
  auto next = by_policy_.upper_bound(swept_);
  if (next == by_policy_.end()) next = by_policy_.begin();
  swept_ = next->first;
  by_policy_count_ -= forget_expired(next->second, now);
  if (next->second.empty()) by_policy_.erase(next);
}

std::size_t Identities::forget_expired(std::deque<Memory>& memories, WallTime now) {
  constexpr std::size_t forgotten_per_call = 4096;
  std::size_t count = 0;
  for (; count < forgotten_per_call && !memories.empty() && memories.front().until <= now;
       ++count) {
    forget_oldest(memories);
    if (by_key_.empty()) by_key_.rehash(0);
  }
  return count;
}

void Identities::forget_oldest(std::deque<Memory>& memories) {
  // The identity may have come again since its window ended.
  const auto found = by_key_.find(memories.front().key);
  if (found != by_key_.end() && found->second == &memories.front()) by_key_.erase(found);
  memories.pop_front();
}

}  // namespace koine
