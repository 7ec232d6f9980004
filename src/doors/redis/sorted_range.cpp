#include "doors/redis/sorted_range.h"

#include "wire/resp/numbers.h"

namespace koine::redis {

Parsed<SortedRange> SortedRange::read(RangeBy by, ByteView low, ByteView high) {
  const auto low_bound = read_bound(by, low);
  KOINE_TRY(low_bound);
  const auto high_bound = read_bound(by, high);
  KOINE_TRY(high_bound);
  SortedRange range;
  range.by_ = by;
  range.low_ = *low_bound;
  range.high_ = *high_bound;
  return range;
}

Parsed<SortedRange::Bound> SortedRange::read_bound(RangeBy by, ByteView word) {
  const bool is_open = word.starts_with('(');
  switch (by) {
    case RangeBy::Rank: {
      const auto rank = integer_argument(word);
      KOINE_TRY(rank);
      return Bound{.rank = *rank};
    }
    case RangeBy::Score: {
      const auto score = resp::to_lax_double(word.substr(is_open ? 1 : 0));
      if (!score) return Refusal("ERR min or max is not a float");
      return Bound{.score = *score, .is_open = is_open};
    }
    case RangeBy::Name:
      if (word == "-" || word == "+") return Bound{.extreme = word == "-" ? -1 : 1};
      if (is_open || word.starts_with('['))
        return Bound{.name = word.substr(1), .is_open = is_open};
      return Refusal("ERR min or max not valid string range item");
  }
  KOINE_UNREACHABLE();
}

Slice SortedRange::ranks_in(const keys::SortedSet* sorted, bool from_highest) const {
  if (sorted == nullptr) return {};
  if (by_ == RangeBy::Rank) {
    const auto [first, count] = slice_of(low_.rank, high_.rank, sorted->size());
    return {from_highest ? sorted->size() - first - count : first, count};
  }
  const std::size_t first = count_below(*sorted, low_, low_.is_open);
  return {first, std::max(first, count_below(*sorted, high_, !high_.is_open)) - first};
}

std::size_t SortedRange::count_below(const keys::SortedSet& sorted, const Bound& bound,
                                     bool with_equal) const {
  if (bound.extreme != 0) return bound.extreme < 0 ? 0 : sorted.size();
  return sorted.count_before([&](keys::ScoredView it) {
    const std::partial_ordering order =
        by_ == RangeBy::Score ? it.score <=> bound.score : it.member <=> bound.name;
    return with_equal ? std::is_lteq(order) : std::is_lt(order);
  });
}

}  // namespace koine::redis
