#pragma once

#include <cstdint>
#include <string_view>

#include "base/string_map.h"

namespace koine {

struct Consumer;

/// Which consumer of a group holds which ordering key. See `KeyUse`. No restart keeps this.
class KeyHolders {
 public:
  // Each gives null if there is none.
  [[nodiscard]] const Consumer* locker_of(std::string_view key) const;
  [[nodiscard]] const Consumer* keeper_of(std::string_view key) const;

  /// Requires: nobody has locked the consumer's key.
  void lock(const Consumer& consumer);
  /// Does nothing if the key has a keeper.
  void keep(std::string_view key, const Consumer& consumer);
  /// Says whether it held any.
  bool release(const Consumer& consumer);

 private:
  /// Keys that share one share a keeper, which bounds the memory and harms no order.
  using Bucket = std::uint16_t;

  StringMap<const Consumer*> lockers_;
  boost::unordered_flat_map<Bucket, const Consumer*> keepers_;
};

}  // namespace koine
