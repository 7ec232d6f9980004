#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include <deque>

#include "core/types.h"

namespace koine {

/// The identities of the messages that queues took lately, by which a repeat is known.
class Identities {
 public:
  /// Past this many in a host, the oldest are forgotten early.
  static constexpr std::size_t count_max = 128 * 1024;

  /// The queue's id, and the two halves of the identity.
  using Key = std::array<std::uint64_t, 3>;

  struct Memory {
    Key key{};
    WallTime until;
  };

  [[nodiscard]] static Key key_of(Id queue, const std::array<char, 16>& identity) {
    return {queue, load_big_endian<std::uint64_t>(identity.data()),
            load_big_endian<std::uint64_t>(identity.data() + sizeof(std::uint64_t))};
  }

  [[nodiscard]] bool contains(const Key& key, WallTime now) const {
    const auto found = until_.find(key);
    return found != until_.end() && found->second > now;
  }

  void add(const Memory& memory);
  /// Gives back the memory of a bounded number. It changes no answer, so it needs no record.
  void forget_expired(WallTime now);

  /// Oldest first.
  [[nodiscard]] const std::deque<Memory>& all() const { return memories_; }

 private:
  void forget_oldest();

  boost::unordered_flat_map<Key, WallTime> until_;
  std::deque<Memory> memories_;
};

}  // namespace koine
