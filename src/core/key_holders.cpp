#include "core/key_holders.h"

#include "core/selection.h"

namespace koine {

const Consumer* KeyHolders::locker_of(std::string_view key) const {
  if (lockers_.empty()) return nullptr;
  const auto found = lockers_.find(key);
  return found == lockers_.end() ? nullptr : found->second;
}

const Consumer* KeyHolders::keeper_of(std::string_view key) const {
  if (keepers_.empty() || key.empty()) return nullptr;
  const auto found = keepers_.find(static_cast<Bucket>(StringHash()(key)));
  return found == keepers_.end() ? nullptr : found->second;
}

void KeyHolders::lock(const Consumer& consumer) { lockers_[consumer.spec.key] = &consumer; }

void KeyHolders::keep(std::string_view key, const Consumer& consumer) {
  keepers_.emplace(static_cast<Bucket>(StringHash()(key)), &consumer);
}

bool KeyHolders::release(const Consumer& consumer) {
  if (consumer.spec.key_use == KeyUse::Locks) return lockers_.erase(consumer.spec.key) > 0;
  return consumer.spec.key_use == KeyUse::Keeps && consumer.selection->owner != nullptr &&
         erase_if(keepers_, [&consumer](const auto& it) { return it.second == &consumer; }) > 0;
}

}  // namespace koine
