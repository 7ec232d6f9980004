#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include <deque>
#include <map>

#include "core/types.h"

namespace koine {

/// The identities of the messages that queues took lately, by which a repeat is known.
class Identities {
 public:
  /// Past this many that are not promised, the oldest of them are forgotten early.
  static constexpr std::size_t count_max = 128 * kibibyte;
  static constexpr std::size_t promised_max = 1'000'000;
  /// The same as `count_max`, for those whose tag has `by_policy`.
  static constexpr std::size_t by_policy_max = 1'000'000;
  static constexpr std::uint64_t by_policy = std::uint64_t{1} << 63U;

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
  [[nodiscard]] bool has_any_by_policy() const { return by_policy_count_ > 0; }
  /// When the last of those that the queue has taken is forgotten. In the past if it has none.
  [[nodiscard]] WallTime last_forgotten_at(Id queue) const;
  /// How many of those have been forgotten before their time.
  [[nodiscard]] std::uint64_t forgotten_early_count() const { return forgotten_early_count_; }

  void add(const Memory& memory);
  /// Gives back the memory of a bounded number. It changes no answer, so it needs no record.
  void forget_expired(WallTime now);

  template <typename Visit>
  void for_each(Visit visit) const {
    for (const Memory& memory : promised_) visit(memory);
    for (const Memory& memory : others_) visit(memory);
    for (const auto& [queue, memories] : by_policy_) {
      for (const Memory& memory : memories) visit(memory);
    }
  }

 private:
  void forget_oldest(std::deque<Memory>& memories);
  /// Gives the number that it forgot.
  std::size_t forget_expired(std::deque<Memory>& memories, WallTime now);
  void make_room_by_policy();

  boost::unordered_flat_map<Key, const Memory*> by_key_;
  // Oldest first.
  std::deque<Memory> promised_;
  std::deque<Memory> others_;
  /// By queue, since each has a window of its own.
  std::map<Id, std::deque<Memory>> by_policy_;
  std::size_t by_policy_count_ = 0;
  std::uint64_t forgotten_early_count_ = 0;
  /// The queue whose memories were last looked at.
  Id swept_ = 0;
};

}  // namespace koine
