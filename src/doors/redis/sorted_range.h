#pragma once

#include "core/keys/sorted_set.h"
#include "doors/redis/arguments.h"

namespace koine::redis {

enum class RangeBy : std::uint8_t { Rank, Score, Name };

/// A part of a sorted set, from one bound to another.
class SortedRange {
 public:
  /// The views must outlive it.
  [[nodiscard]] static Parsed<SortedRange> read(RangeBy by, ByteView low, ByteView high);

  /// Its ranks in `sorted`, which may be missing. Bounds that are ranks may count from the highest.
  [[nodiscard]] Slice ranks_in(const keys::SortedSet* sorted, bool from_highest = false) const;

 private:
  struct Bound {
    std::int64_t rank = 0;
    double score = 0;
    ByteView name;
    /// -1 or 1 for what is below or above every name.
    int extreme = 0;
    bool is_open = false;
  };

  [[nodiscard]] static Parsed<Bound> read_bound(RangeBy by, ByteView word);
  /// How many members are below the bound, with or without those that are equal to it.
  [[nodiscard]] std::size_t count_below(const keys::SortedSet& sorted, const Bound& bound,
                                        bool with_equal) const;

  RangeBy by_ = RangeBy::Rank;
  Bound low_;
  Bound high_;
};

}  // namespace koine::redis
