#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include <deque>

#include "core/types.h"

namespace koine {

/// The identities of the messages that queues took lately, by which a repeat is known.
class Identities {
 public:
  /// Past this many that are not promised, the oldest of them are forgotten early.
  static constexpr std::size_t count_max = 128 * kibibyte;
  static constexpr std::size_t promised_max = 1'000'000;

  /// The queue's id, and the two halves of the identity.
  using Key = std::array<std::uint64_t, 3>;

  struct Memory {
    Key key{};
    WallTime until;
    std::uint64_t tag = 0;
    bool is_promised = false;
  };

  [[nodiscard]] static Key key_of(Id queue, const std::array<char, 16>& identity) {
    return {queue, load_big_endian<std::uint64_t>(identity.data()),
            load_big_endian<std::uint64_t>(identity.data() + sizeof(std::uint64_t))};
  }

  /// Nothing if the identity is not remembered.
  [[nodiscard]] std::optional<std::uint64_t> tag_of(const Key& key, WallTime now) const {
    const auto found = by_key_.find(key);
    if (found == by_key_.end() || found->second->until <= now) return std::nullopt;
    return found->second->tag;
  }
  [[nodiscard]] bool can_promise() const { return promised_.size() < promised_max; }

  void add(const Memory& memory);
  /// Gives back the memory of a bounded number. It changes no answer, so it needs no record.
  void forget_expired(WallTime now);

  template <typename Visit>
  void for_each(Visit visit) const {
    for (const Memory& memory : promised_) visit(memory);
    for (const Memory& memory : others_) visit(memory);
  }

 private:
  void forget_oldest(std::deque<Memory>& memories);

  boost::unordered_flat_map<Key, const Memory*> by_key_;
  // Oldest first.
  std::deque<Memory> promised_;
  std::deque<Memory> others_;
};

}  // namespace koine
