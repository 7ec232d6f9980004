#include <array>

#include "doors/redis/collection.h"
#include "doors/redis/scored_reply.h"
#include "doors/redis/sorted_range.h"

namespace koine::redis {
namespace {

struct RangeQuery {
  /// The older commands fix these two, and ZRANGE takes them as options.
  std::optional<RangeBy> by;
  std::optional<bool> is_reversed;
  bool with_scores = false;
  std::int64_t offset = 0;
  /// Any negative number is no limit.
  std::int64_t limit = -1;

  [[nodiscard]] Slice limited(Slice ranks) const {
    if (by == RangeBy::Rank) return ranks;
    const std::uint64_t skipped = std::min<std::uint64_t>(offset, ranks.count);
    const std::uint64_t count = std::min<std::uint64_t>(limit, ranks.count - skipped);
    return {ranks.first + (is_reversed == true ? ranks.count - skipped - count : skipped), count};
  }
};

Outcome read_range_options(Arguments words, bool stores, RangeQuery& query) {
  for (std::size_t index = 0; index < words.size(); ++index) {
    const ByteView word = words[index];
    if (!stores && is_word(word, "withscores")) {
      query.with_scores = true;
    } else if (is_word(word, "limit") && index + 2 < words.size()) {
      for (std::int64_t* number : {&query.offset, &query.limit}) {
        const auto read = integer_argument(words[++index]);
        KOINE_TRY(read);
        *number = *read;
      }
    } else if (!query.is_reversed.has_value() && is_word(word, "rev")) {
      query.is_reversed = true;
    } else if (!query.by && (is_word(word, "byscore") || is_word(word, "bylex"))) {
      query.by = is_word(word, "bylex") ? RangeBy::Name : RangeBy::Score;
    } else {
      return syntax_error();
    }
  }
  query.by = query.by.value_or(RangeBy::Rank);
  if (query.limit != -1 && query.by == RangeBy::Rank) {
    return Refusal(
        "ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX");
  }
  if (query.with_scores && query.by == RangeBy::Name) {
    return Refusal("ERR syntax error, WITHSCORES not supported in combination with BYLEX");
  }
  return {};
}

Outcome run_range_query(Call& call, RangeQuery query) {
  const bool stores = call.command().has(flag::writes);
  const Arguments words = call.from(stores ? 2 : 1);
  KOINE_TRY(read_range_options(words.subspan(3), stores, query));
  const bool is_reversed = query.is_reversed.value_or(false);
  const bool is_high_first = is_reversed && query.by != RangeBy::Rank;
  const auto range = SortedRange::read(query.by.value_or(RangeBy::Rank),
                                       words[is_high_first ? 2 : 1], words[is_high_first ? 1 : 2]);
  KOINE_TRY(range);
  const auto sorted = call.find_source<keys::SortedSet>(words[0]);
  KOINE_TRY(sorted);
  const auto [first, count] = query.limited(range->ranks_in(*sorted, is_reversed));
  if (!stores) {
    const ScoredReply reply(call.reply(), count, query.with_scores);
    if (count > 0) (*sorted)->visit(first, count, is_reversed, reply);
    return {};
  }
  std::vector<keys::ScoredView> members;
  if (count > 0) {
    (*sorted)->visit(first, count, false, [&](keys::ScoredView it) { members.push_back(it); });
  }
  return store_members(call, members);
}

Outcome zrange(Call& call) { return run_range_query(call, {}); }

template <RangeBy By, bool IsReversed>
Outcome fixed_range(Call& call) {
  return run_range_query(call, {By, IsReversed});
}

/// Counts the members of a range, and removes them if the command writes.
template <RangeBy By>
Outcome count_range(Call& call) {
  const auto range = SortedRange::read(By, call[2], call[3]);
  KOINE_TRY(range);
  const auto sorted = call.find<keys::SortedSet>(call[1]);
  KOINE_TRY(sorted);
  const auto [first, count] = range->ranks_in(*sorted);
  call.reply().integer(count);
  if (count == 0 || !call.command().has(flag::writes)) return {};
  return call.change(call[1], keys::RanksRemoved{first, count});
}

}  // namespace

Family sorted_range_commands() {
  using enum RangeBy;
  static constexpr std::array commands{
      Command{"zrange", -4, flag::reads, one_key, zrange},
      Command{"zrangestore", -5, flag::fills, two_keys, zrange},
      Command{"zrevrange", -4, flag::reads, one_key, fixed_range<Rank, true>},
      Command{"zrangebyscore", -4, flag::reads, one_key, fixed_range<Score, false>},
      Command{"zrevrangebyscore", -4, flag::reads, one_key, fixed_range<Score, true>},
      Command{"zrangebylex", -4, flag::reads, one_key, fixed_range<Name, false>},
      Command{"zrevrangebylex", -4, flag::reads, one_key, fixed_range<Name, true>},
      Command{"zcount", 4, flag::reads, one_key, count_range<Score>},
      Command{"zlexcount", 4, flag::reads, one_key, count_range<Name>},
      Command{"zremrangebyrank", 4, flag::writes, one_key, count_range<Rank>},
      Command{"zremrangebyscore", 4, flag::writes, one_key, count_range<Score>},
      Command{"zremrangebylex", 4, flag::writes, one_key, count_range<Name>},
  };
  return commands;
}

}  // namespace koine::redis
