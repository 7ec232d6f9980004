#include "core/identities.h"

namespace koine {

void Identities::add(const Memory& memory) {
  if (memories_.size() == count_max) forget_oldest();
  until_[memory.key] = memory.until;
  memories_.push_back(memory);
}

void Identities::forget_expired(WallTime now) {
  constexpr std::size_t forgotten_per_call = 4096;
  for (std::size_t count = 0; count < forgotten_per_call; ++count) {
    if (memories_.empty() || memories_.front().until > now) return;
    forget_oldest();
    if (memories_.empty()) until_.rehash(0);
  }
}

void Identities::forget_oldest() {
  const Memory& oldest = memories_.front();
  // The identity may have come again since its window ended.
  const auto found = until_.find(oldest.key);
  if (found != until_.end() && found->second == oldest.until) until_.erase(found);
  memories_.pop_front();
}

}  // namespace koine
