#pragma once

#include <deque>
#include <map>
#include <string>

#include "core/state.h"

namespace koine::test {

/// A host's key space and its private lists, in the plainest form.
struct Keyed {
  enum class Type : std::uint8_t { String, Hash, Set, Sorted, Stream };

  struct Key {
    Type type = Type::String;
    /// A string's one name is empty, and a stream's are its ids. A score is its digits.
    std::map<std::string, std::string> members;
    std::optional<WallTime> expiry;

    [[nodiscard]] static Key of(const keys::Entry& entry);
    [[nodiscard]] bool has_expired(WallTime now) const { return expiry && *expiry < now; }
    bool operator==(const Key&) const = default;
  };

  struct List {
    Id id = 0;
    Offset next_offset = 0;
    /// From the left.
    std::deque<Offset> elements;
    std::optional<WallTime> expiry;

    [[nodiscard]] bool has_expired(WallTime now) const { return expiry && *expiry <= now; }
    bool operator==(const List&) const = default;
  };

  [[nodiscard]] static Keyed of(State& state);
  /// Without what has expired, which a host may or may not have erased yet.
  [[nodiscard]] Keyed at(WallTime now) const;
  bool operator==(const Keyed&) const = default;

  std::map<std::string, Key> keys;
  std::map<std::string, List> lists;
};

/// Sorts as the id does.
[[nodiscard]] std::string stream_member(std::uint64_t time);

}  // namespace koine::test
