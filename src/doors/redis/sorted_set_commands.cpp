#include <array>
#include <cmath>

#include "doors/redis/collection.h"
#include "doors/redis/multi_pop.h"
#include "doors/redis/scan.h"
#include "doors/redis/scored_reply.h"
#include "wire/resp/numbers.h"

namespace koine::redis {
namespace {

struct ScoreOptions {
  bool if_new = false;
  bool if_present = false;
  bool if_higher = false;
  bool if_lower = false;
  bool counts_changes = false;
  bool adds = false;

  [[nodiscard]] bool allow(std::optional<double> old, double score) const {
    if (!old) return !if_present;
    return !if_new && (!if_higher || score > *old) && (!if_lower || score < *old);
  }
};

std::optional<double> score_in(const keys::SortedSet* sorted, ByteView member) {
  return sorted != nullptr ? sorted->score_of(member) : std::nullopt;
}

void reply_score(resp::Reply& reply, std::optional<double> score) {
  score ? reply.real(*score) : reply.null();
}

/// Gives the words that follow the options.
Parsed<Arguments> read_score_options(Arguments words, ScoreOptions& read) {
  while (!words.empty() && take_flag(words.front(), {{"nx", read.if_new},
                                                     {"xx", read.if_present},
                                                     {"gt", read.if_higher},
                                                     {"lt", read.if_lower},
                                                     {"ch", read.counts_changes},
                                                     {"incr", read.adds}})) {
    words = words.subspan(1);
  }
  if (words.empty() || words.size() % 2 != 0) return syntax_error();
  if (read.if_new && read.if_present) {
    return Refusal("ERR XX and NX options at the same time are not compatible");
  }
  if ((read.if_new && (read.if_higher || read.if_lower)) || (read.if_higher && read.if_lower)) {
    return Refusal("ERR GT, LT, and/or NX options at the same time are not compatible");
  }
  if (read.adds && words.size() > 2) {
    return Refusal("ERR INCR option supports a single increment-element pair");
  }
  return words;
}

Outcome store_scores(Call& call, keys::ScoresSet effect) {
  if (effect.members.empty()) return {};
  call.signal(call[1]);
  return call.change(call[1], std::move(effect));
}

Outcome add_to_score(Call& call, const ScoreOptions& options, keys::ScoredView given) {
  const auto sorted = call.find_source<keys::SortedSet>(call[1]);
  KOINE_TRY(sorted);
  const std::optional<double> old = score_in(*sorted, given.member);
  if (old) given.score += *old;
  if (std::isnan(given.score) && !options.if_new) {
    return Refusal("ERR resulting score is not a number (NaN)");
  }
  if (!options.allow(old, given.score)) {
    call.reply().null();
    return {};
  }
  call.reply().real(given.score);
  return old == given.score ? Outcome() : store_scores(call, {{given}});
}

template <bool Adds>
Outcome zadd(Call& call) {
  ScoreOptions options{.adds = Adds};
  const auto words = read_score_options(call.from(2), options);
  KOINE_TRY(words);
  std::vector<keys::ScoredView> given;
  for (std::size_t index = 0; index < words->size(); index += 2) {
    const auto score = resp::to_double((*words)[index]);
    if (!score) return not_a_float();
    given.push_back({(*words)[index + 1], *score});
  }
  const auto sorted = call.find<keys::SortedSet>(call[1]);
  KOINE_TRY(sorted);
  if (options.adds) return add_to_score(call, options, given.front());
  // A member that is named again is judged by the score that it has just been given.
  boost::unordered_flat_map<ByteView, double, StringHash> pending;
  keys::ScoresSet effect;
  std::size_t new_count = 0;
  for (const auto& [member, score] : given) {
    const auto again = pending.find(member);
    const auto old = again != pending.end() ? again->second : score_in(*sorted, member);
    if (!options.allow(old, score) || old == score) continue;
    if (!old) ++new_count;
    if (given.size() > 1) pending[member] = score;
    effect.members.push_back({member, score});
  }
  call.reply().integer(options.counts_changes ? effect.members.size() : new_count);
  return store_scores(call, std::move(effect));
}

template <bool Many>
Outcome zscore(Call& call) {
  const auto sorted = call.find<keys::SortedSet>(call[1]);
  KOINE_TRY(sorted);
  if (Many) call.reply().array(call.size() - 2);
  for (const ByteView member : call.from(2)) reply_score(call.reply(), score_in(*sorted, member));
  return {};
}

template <bool FromHighest>
Outcome zrank(Call& call) {
  const auto sorted = call.find<keys::SortedSet>(call[1]);
  KOINE_TRY(sorted);
  if (const auto rank = *sorted != nullptr ? (*sorted)->rank_of(call[2]) : std::nullopt) {
    call.reply().integer(FromHighest ? (*sorted)->size() - 1 - *rank : *rank);
  } else {
    call.reply().null();
  }
  return {};
}

/// Requires: there are `count` members.
Outcome pop_scored(Call& call, ByteView name, const keys::SortedSet* sorted, std::size_t count,
                   bool highest, const keys::SortedSet::Visit& take) {
  if (count == 0) return {};
  const std::size_t first = highest ? sorted->size() - count : 0;
  sorted->visit(first, count, highest, take);
  return call.change(name, keys::RanksRemoved{first, count});
}

keys::SortedSet::Visit member_and_score(resp::Reply& reply) {
  return [&reply](keys::ScoredView scored) {
    reply.bulk(scored.member);
    reply.real(scored.score);
  };
}

template <bool Highest>
Outcome zpop(Call& call) {
  if (call.size() > 3) return syntax_error();
  const auto wanted = call.size() == 3 ? count_argument(call[2]) : Parsed<std::int64_t>(1);
  KOINE_TRY(wanted);
  const auto sorted = call.find<keys::SortedSet>(call[1]);
  KOINE_TRY(sorted);
  const std::size_t count = std::min<std::size_t>(*wanted, size_of(*sorted));
  if (call.size() == 3) {
    return pop_scored(call, call[1], *sorted, count, Highest,
                      ScoredReply(call.reply(), count, true));
  }
  call.reply().array(2 * count);
  return pop_scored(call, call[1], *sorted, count, Highest, member_and_score(call.reply()));
}

/// Calls `pop(name, sorted)` for the first of the keys that exists, after writing an array of
/// `reply_size` and its name. Without a `timeout` it never blocks.
template <typename Pop>
Outcome pop_first_sorted(Call& call, Arguments names, std::optional<Millis> timeout,
                         std::size_t reply_size, Pop pop) {
  for (const ByteView name : names) {
    const auto sorted = call.find<keys::SortedSet>(name);
    // A key that takes another type meanwhile does not end the wait.
    if (!sorted && call.session().blocker.is_blocked()) continue;
    KOINE_TRY(sorted);
    if (*sorted == nullptr) continue;
    call.reply().array(reply_size);
    call.reply().bulk(name);
    return pop(name, *sorted);
  }
  if (timeout && call.may_block()) return call.block_on_keys(names, *timeout);
  call.reply().null_array();
  return {};
}

template <bool Highest>
Outcome bzpop(Call& call) {
  const auto timeout = timeout_argument(call[call.size() - 1]);
  KOINE_TRY(timeout);
  const auto pop = [&call](ByteView name, const keys::SortedSet* sorted) {
    return pop_scored(call, name, sorted, 1, Highest, member_and_score(call.reply()));
  };
  return pop_first_sorted(call, call.from(1).first(call.size() - 2), *timeout, 3, pop);
}

Outcome zmpop(Call& call) {
  const auto wanted = read_multi_pop(call, {"min", "max"});
  KOINE_TRY(wanted);
  const auto pop = [&](ByteView name, const keys::SortedSet* sorted) {
    const std::size_t count = std::min(wanted->count, sorted->size());
    call.reply().array(count);
    return pop_scored(call, name, sorted, count, wanted->end == 1, [&call](keys::ScoredView it) {
      call.reply().array(2);
      member_and_score(call.reply())(it);
    });
  };
  return pop_first_sorted(call, wanted->names, wanted->timeout, 2, pop);
}

Outcome zscan(Call& call) {
  return scan_collection<keys::SortedSet>(call, [](Scan& scan, keys::ScoredView scored) {
    scan.add(scored.member, resp::to_text(scored.score));
  });
}

}  // namespace

Family sorted_set_commands() {
  constexpr unsigned pops = flag::reads | flag::writes;
  constexpr KeyPositions keys_then_timeout{1, -2, 1};
  static constexpr std::array commands{
      Command{"zadd", -4, flag::fills, one_key, zadd<false>},
      Command{"zincrby", 4, flag::reads | flag::fills, one_key, zadd<true>},
      Command{"zrem", -3, flag::writes, one_key, remove_members<keys::SortedSet>},
      Command{"zpopmin", -2, pops, one_key, zpop<false>},
      Command{"zpopmax", -2, pops, one_key, zpop<true>},
      Command{"bzpopmin", -3, pops | flag::blocks, keys_then_timeout, bzpop<false>},
      Command{"bzpopmax", -3, pops | flag::blocks, keys_then_timeout, bzpop<true>},
      Command{"zmpop", -4, pops, no_keys, zmpop},
      Command{"bzmpop", -5, pops | flag::blocks, no_keys, zmpop},
      Command{"zcard", 2, flag::reads, one_key, tell_size<keys::SortedSet>},
      Command{"zscore", 3, flag::reads, one_key, zscore<false>},
      Command{"zmscore", -3, flag::reads, one_key, zscore<true>},
      Command{"zrank", 3, flag::reads, one_key, zrank<false>},
      Command{"zrevrank", 3, flag::reads, one_key, zrank<true>},
      Command{"zscan", -3, flag::reads, one_key, zscan},
  };
  return commands;
}

}  // namespace koine::redis
