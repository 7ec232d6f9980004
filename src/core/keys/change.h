#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "base/bytes.h"
#include "base/time.h"

// Every change to a key space. These are stored field by field, and an effect by its place in
// `Effect`, so both orders are the disk format. Views are borrowed.
namespace koine::keys {

struct Key {
  std::uint32_t space = 0;
  /// Any bytes.
  ByteView name;
};

struct StreamId {
  std::uint64_t time = 0;
  std::uint64_t sequence = 0;

  auto operator<=>(const StreamId&) const = default;
};

struct FieldView {
  ByteView name;
  ByteView value;
};

struct ScoredView {
  ByteView member;
  /// Never NaN.
  double score = 0;
};

// These need a key that exists.

struct Erased {};

/// To a name that is free, in the same space. The expiry goes with it.
struct Renamed {
  ByteView to;
};

struct ExpirySet {
  std::optional<WallTime> when;
};

/// From a hash, a set or a sorted set, which goes with its last member.
struct MembersRemoved {
  std::vector<ByteView> members;
};

/// From a sorted set, likewise.
struct RanksRemoved {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
};

struct EntriesRemoved {
  std::vector<StreamId> ids;
};

/// A stream loses its oldest entries.
struct StreamTrimmed {
  std::uint64_t count = 0;
};

// These create a key that is missing, and otherwise need one of their type. No list is empty.

struct StringSet {
  ByteView value;
};

/// Any gap before `offset` is filled with zeros.
struct StringPatched {
  std::uint64_t offset = 0;
  ByteView bytes;
};

struct FieldsSet {
  std::vector<FieldView> fields;
};

struct MembersAdded {
  std::vector<ByteView> members;
};

struct ScoresSet {
  std::vector<ScoredView> members;
};

/// Its id is above any that the stream has had.
struct EntryAdded {
  StreamId id;
  std::vector<FieldView> fields;
};

/// Later entries must be above this id.
struct StreamAdvanced {
  StreamId last_id;
};

/// Every key of the space goes. The key's name means nothing.
struct SpaceCleared {};

/// New kinds go at the end.
using Effect = std::variant<Erased, Renamed, ExpirySet, MembersRemoved, RanksRemoved,
                            EntriesRemoved, StreamTrimmed, StringSet, StringPatched, FieldsSet,
                            MembersAdded, ScoresSet, EntryAdded, StreamAdvanced, SpaceCleared>;

struct Change {
  Key key;
  Effect effect;
};

}  // namespace koine::keys
