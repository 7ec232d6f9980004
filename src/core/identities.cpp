#include "core/identities.h"

namespace koine {

void Identities::add(const Memory& memory) {
  if (!memory.is_promised && others_.size() == count_max) forget_oldest(others_);
  by_key_[memory.key] = &(memory.is_promised ? promised_ : others_).emplace_back(memory);
}

void Identities::forget_expired(WallTime now) {
  constexpr std::size_t forgotten_per_call = 4096;
  for (std::deque<Memory>* memories : {&promised_, &others_}) {
    for (std::size_t count = 0;
         count < forgotten_per_call && !memories->empty() && memories->front().until <= now;
         ++count) {
      forget_oldest(*memories);
      if (by_key_.empty()) by_key_.rehash(0);
    }
  }
}

void Identities::forget_oldest(std::deque<Memory>& memories) {
  // The identity may have come again since its window ended.
  const auto found = by_key_.find(memories.front().key);
  if (found != by_key_.end() && found->second == &memories.front()) by_key_.erase(found);
  memories.pop_front();
}

}  // namespace koine
