#include <fmt/core.h>

#include <array>
#include <cmath>
#include <list>

#include "doors/redis/collection.h"
#include "doors/redis/scored_reply.h"
#include "wire/resp/numbers.h"

namespace koine::redis {
namespace {

enum class Algebra : std::uint8_t { Union, Intersection, Difference };
enum class Aggregate : std::uint8_t { Sum, Min, Max };

/// A key may be named many times, so the limit on memory does not bound this.
constexpr std::size_t combined_footprint_max = 512 * mebibyte;

/// A sorted set, or a set whose members all score 1.
struct Operand {
  const keys::Entry* entry = nullptr;
  double weight = 1;

  [[nodiscard]] std::size_t size() const {
    if (entry == nullptr) return 0;
    return size_of(entry->value.as<keys::Set>()) + size_of(entry->value.as<keys::SortedSet>());
  }

  void visit(const keys::SortedSet::Visit& visit) const {
    if (entry == nullptr) return;
    if (const auto* sorted = entry->value.as<keys::SortedSet>()) {
      sorted->visit(0, sorted->size(), false, visit);
    } else {
      entry->value.as<keys::Set>()->for_each(
          [&](const keys::Set::Item& it) { visit({it.name, 1}); });
    }
  }
};

struct Combination {
  std::vector<Operand> operands;
  Aggregate aggregate = Aggregate::Sum;
  bool with_scores = false;
};

double number_or_zero(double score) { return std::isnan(score) ? 0 : score; }

double aggregate_scores(Aggregate how, double left, double right) {
  if (how == Aggregate::Sum) return number_or_zero(left + right);
  return how == Aggregate::Min ? std::min(left, right) : std::max(left, right);
}

/// `words` starts with the number of keys. Gives those that follow the keys.
Parsed<Arguments> find_operands(Call& call, Arguments words, std::vector<Operand>& operands) {
  const auto count = integer_argument(words[0]);
  KOINE_TRY(count);
  if (*count < 1) {
    return Refusal(
        fmt::format("ERR at least 1 input key is needed for '{}' command", call.command().name));
  }
  if (*count >= std::ssize(words)) return syntax_error();
  std::size_t footprint = 0;
  for (const ByteView name : words.subspan(1, *count)) {
    if (const auto sorted = call.find_source<keys::SortedSet>(name); !sorted) {
      KOINE_TRY(call.find_source<keys::Set>(name));
    }
    operands.push_back({*call.keys().find(call.key(name), Right::Read)});
    if (const keys::Entry* entry = operands.back().entry) footprint += entry->value.footprint();
  }
  if (footprint > combined_footprint_max) return Refusal("ERR too much to combine");
  return words.subspan(1 + *count);
}

Outcome read_weights(Arguments words, std::vector<Operand>& operands) {
  for (std::size_t index = 0; index < operands.size(); ++index) {
    const auto weight = resp::to_double(words[index]);
    if (!weight) return Refusal("ERR weight value is not a float");
    operands[index].weight = *weight;
  }
  return {};
}

Outcome read_combination_options(Arguments rest, bool has_weights, bool stores, Combination& read) {
  while (!rest.empty()) {
    std::size_t size = 1;
    if (has_weights && is_word(rest[0], "weights") && rest.size() > read.operands.size()) {
      KOINE_TRY(read_weights(rest.subspan(1), read.operands));
      size += read.operands.size();
    } else if (has_weights && is_word(rest[0], "aggregate") && rest.size() > 1) {
      const auto choice = choice_of(rest[size++], {"sum", "min", "max"});
      if (!choice) return syntax_error();
      read.aggregate = static_cast<Aggregate>(*choice);
    } else if (stores || !take_flag(rest[0], {{"withscores", read.with_scores}})) {
      return syntax_error();
    }
    rest = rest.subspan(size);
  }
  return {};
}

std::vector<keys::ScoredView> combine(Algebra algebra, const Combination& combination) {
  // The order in which Redis adds scores, which shows in their rounding.
  std::list<Operand> operands(combination.operands.begin(), combination.operands.end());
  if (algebra != Algebra::Difference) {
    operands.sort([](const Operand& a, const Operand& b) { return a.size() < b.size(); });
  }
  struct Tally {
    double score = 0;
    std::size_t count = 0;
  };
  boost::unordered_flat_map<ByteView, Tally, StringHash> tallies;
  for (const Operand& operand : operands) {
    const bool adds = algebra == Algebra::Union || &operand == &operands.front();
    operand.visit([&](keys::ScoredView it) {
      if (!adds && !tallies.contains(it.member)) return;
      Tally& tally = tallies[it.member];
      const double score = it.score * operand.weight;
      tally.score = tally.count++ == 0 ? number_or_zero(score)
                                       : aggregate_scores(combination.aggregate, tally.score,
                                                          adds ? number_or_zero(score) : score);
    });
  }
  const std::size_t wanted = algebra == Algebra::Difference ? 1 : operands.size();
  std::vector<keys::ScoredView> members;
  for (const auto& [member, tally] : tallies) {
    if (algebra == Algebra::Union || tally.count == wanted)
      members.push_back({member, tally.score});
  }
  std::ranges::sort(members, {},
                    [](keys::ScoredView it) { return std::pair(it.score, it.member); });
  return members;
}

template <Algebra Kind>
Outcome combine_sorted_sets(Call& call) {
  const bool stores = call.command().has(flag::writes);
  Combination combination;
  const auto options = find_operands(call, call.from(stores ? 2 : 1), combination.operands);
  KOINE_TRY(options);
  KOINE_TRY(read_combination_options(*options, Kind != Algebra::Difference, stores, combination));
  const std::vector<keys::ScoredView> members = combine(Kind, combination);
  if (stores) return store_members(call, members);
  std::ranges::for_each(members,
                        ScoredReply(call.reply(), members.size(), combination.with_scores));
  return {};
}

Outcome zintercard(Call& call) {
  Combination combination;
  const auto options = find_operands(call, call.from(1), combination.operands);
  KOINE_TRY(options);
  const auto limit = cardinality_limit(*options);
  KOINE_TRY(limit);
  call.reply().integer(std::min(combine(Algebra::Intersection, combination).size(), *limit));
  return {};
}

}  // namespace

Family sorted_algebra_commands() {
  using enum Algebra;
  static constexpr std::array commands{
      Command{"zunion", -3, flag::reads, no_keys, combine_sorted_sets<Union>},
      Command{"zinter", -3, flag::reads, no_keys, combine_sorted_sets<Intersection>},
      Command{"zintercard", -3, flag::reads, no_keys, zintercard},
      Command{"zdiff", -3, flag::reads, no_keys, combine_sorted_sets<Difference>},
      Command{"zunionstore", -4, flag::fills, one_key, combine_sorted_sets<Union>},
      Command{"zinterstore", -4, flag::fills, one_key, combine_sorted_sets<Intersection>},
      Command{"zdiffstore", -4, flag::fills, one_key, combine_sorted_sets<Difference>},
  };
  return commands;
}

}  // namespace koine::redis
