#pragma once

#include <cstdint>
#include <string_view>

#include "base/string_map.h"
#include "core/types.h"

namespace koine {

struct Consumer;
struct Lane;

/// Which consumer of a group holds which ordering key. See `KeyUse`. No restart keeps this.
class KeyHolders {
 public:
  // Each gives null if there is none.
  [[nodiscard]] const Consumer* locker_of(std::string_view key) const;
  [[nodiscard]] const Consumer* keeper_of(const Lane& lane, std::string_view key) const;

  /// Requires: nobody has locked the consumer's key.
  void lock(const Consumer& consumer);
  /// The consumer has just been given this message. Its key stays with any keeper that it has.
  void keep(Lane& lane, Offset offset, std::string_view key, const Consumer& consumer);
  /// Makes room for a consumer that has just arrived. The keys of which no message is leased lose
  /// their keepers, and its share of the others begins to pass to it.
  void deal_in(const Consumer& newcomer);
  /// Nobody is given a message of a key that is passing, until all its leases have ended.
  [[nodiscard]] bool is_passing(const Lane& lane, std::string_view key) const {
    return !passing_.empty() && !key.empty() && passing_.contains(bucket_of(lane, hash_of(key)));
  }
  [[nodiscard]] bool has_passing() const { return !passing_.empty(); }
  /// Says whether a key has now passed.
  bool on_lease_ended(const Lane& lane, std::uint16_t key_hash);
  /// Says whether it held any.
  bool release(const Consumer& consumer);

 private:
  /// Keys that share one share a keeper, which bounds the memory and harms no order.
  [[nodiscard]] static std::uint16_t hash_of(std::string_view key) {
    return static_cast<std::uint16_t>(StringHash()(key));
  }
  using Bucket = std::uint32_t;
  [[nodiscard]] static Bucket bucket_of(const Lane& lane, std::uint16_t hash);

  struct Passing {
    const Consumer* heir = nullptr;
    std::size_t lease_count = 0;
  };

  StringMap<const Consumer*> lockers_;
  boost::unordered_flat_map<Bucket, Passing> passing_;
  boost::unordered_flat_map<Bucket, const Consumer*> keepers_;
};

}  // namespace koine
