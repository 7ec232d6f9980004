#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <map>
#include <string>

#include "core/offset_set.h"

namespace koine {

struct Lane;

/// Keeps the messages of each ordering key of one lane in order. While any of a key's messages is
/// leased, only the taker that holds it may have more. Messages with no key wait for nothing.
/// No restart keeps this: it is learnt again by looking at the ready messages, oldest first.
class KeyOrder {
 public:
  /// Past this many messages that wait for their keys, it looks no further.
  static constexpr std::size_t parked_max = 120'000;

  /// The oldest message that has been looked at and that `taker` may have. 0 is nobody.
  [[nodiscard]] std::optional<Offset> next_for(const Lane& lane, std::uint64_t taker);
  /// Nothing if every ready message has been looked at, or too many wait.
  [[nodiscard]] std::optional<Offset> next_unseen(const Lane& lane) const;
  /// A message that is backing off, and whose key is not known yet.
  [[nodiscard]] std::optional<Offset> next_held(const Lane& lane);
  /// Requires: `offset` came from one of those two.
  void see(const Lane& lane, Offset offset, std::string_view key);

  void on_leased(Offset offset, std::string_view key, std::uint64_t taker);
  /// The message may be ready again.
  void on_lease_ended(Offset offset);

  /// A message that holds the key, by a lease or by backing off.
  [[nodiscard]] std::optional<Offset> holder_of(std::string_view key) const;

 private:
  struct Key {
    /// Those that have been looked at. Some may no longer be ready.
    OffsetSet parked;
    std::size_t leases = 0;
    std::uint64_t taker = 0;
    /// The one that was leased last.
    Offset holder = 0;
  };
  using Keys = std::map<std::string, Key, std::less<>>;

  Keys::iterator key_named(std::string_view name);
  /// Calls `change(Key&)`, and keeps the other members true. The key may be gone afterwards.
  template <typename Change>
  void update(Keys::iterator key, Change change);
  void park(Key& key, Offset offset);
  /// Its first parked message, if that is ready. Otherwise forgets that one.
  std::optional<Offset> try_head(const Lane& lane, Keys::iterator key);

  Keys keys_;
  /// The keys with parked messages and no lease, by the first of those.
  std::map<Offset, Keys::iterator> free_;
  boost::unordered_flat_map<Offset, Keys::iterator> leased_;
  /// The key that was leased or seen last.
  std::optional<Keys::iterator> recent_;
  std::size_t parked_count_ = 0;
  Offset returned_end_ = 0;
  Offset fresh_end_ = 0;
  Offset held_end_ = 0;
};

}  // namespace koine
