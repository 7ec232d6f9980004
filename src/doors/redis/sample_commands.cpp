#include <array>

#include "doors/redis/collection.h"

namespace koine::redis {
namespace {

/// Of a set, a hash or a sorted set.
struct Drawn {
  ByteView name;
  std::variant<ByteView, double> value;
};

Drawn drawn_from(const keys::Set::Item& member) { return {member.name}; }
Drawn drawn_from(const keys::Hash::Item& field) { return {field.name, field.value}; }
Drawn drawn_from(keys::ScoredView scored) { return {scored.member, scored.score}; }

template <typename T>
void draw_one(const T& from, std::mt19937_64& random, std::vector<Drawn>& sample) {
  if constexpr (std::same_as<T, keys::SortedSet>) {
    from.visit(random() % from.size(), 1, false,
               [&](keys::ScoredView it) { sample.push_back(drawn_from(it)); });
  } else {
    sample.push_back(drawn_from(from.pick(random)));
  }
}

/// Up to `count` different members, or with a negative one, exactly that many with any repeats.
template <typename T>
std::vector<Drawn> sample_of(const T* from, std::int64_t count, std::mt19937_64& random) {
  std::vector<Drawn> sample;
  if (from == nullptr) return sample;
  if (std::cmp_greater(count, from->size() / 4)) {
    from->scan(0, SIZE_MAX, [&](const auto& it) { sample.push_back(drawn_from(it)); });
    std::ranges::shuffle(sample, random);
    sample.resize(std::min<std::size_t>(count, sample.size()));
    return sample;
  }
  for (NameSet seen; std::ssize(sample) < std::abs(count);) {
    draw_one(*from, random, sample);
    if (count > 0 && !seen.insert(sample.back().name).second) sample.pop_back();
  }
  return sample;
}

void reply_sample(resp::Reply& reply, const std::vector<Drawn>& sample, bool with_values) {
  reply.array(with_values && !reply.is_resp3() ? 2 * sample.size() : sample.size());
  for (const auto& [name, value] : sample) {
    if (with_values && reply.is_resp3()) reply.array(2);
    reply.bulk(name);
    if (!with_values) continue;
    const double* score = std::get_if<double>(&value);
    score != nullptr ? reply.real(*score) : reply.bulk(std::get<ByteView>(value));
  }
}

template <typename T>
Outcome tell_sample(Call& call) {
  constexpr std::int64_t repeats_max = mebibyte;
  constexpr bool is_set = std::same_as<T, keys::Set>;
  constexpr std::string_view option = std::same_as<T, keys::Hash> ? "withvalues" : "withscores";
  if (is_set && call.size() > 3) return syntax_error();
  const auto count = call.size() > 2 ? integer_argument(call[2]) : Parsed<std::int64_t>(1);
  KOINE_TRY(count);
  if (call.size() > 4 || (call.size() == 4 && !is_word(call[3], option))) return syntax_error();
  if (*count < -repeats_max) return Refusal("ERR value is out of range");
  const auto found = call.find<T>(call[1]);
  KOINE_TRY(found);
  const std::vector<Drawn> sample = sample_of(*found, *count, call.hub().random);
  if (call.size() > 2) {
    reply_sample(call.reply(), sample, call.size() == 4);
  } else {
    sample.empty() ? call.reply().null() : call.reply().bulk(sample.front().name);
  }
  return {};
}

Outcome spop(Call& call) {
  if (call.size() > 3) return syntax_error();
  const auto count = call.size() == 3 ? count_argument(call[2]) : Parsed<std::int64_t>(1);
  KOINE_TRY(count);
  const auto set = call.find<keys::Set>(call[1]);
  KOINE_TRY(set);
  const std::vector<Drawn> sample = sample_of(*set, *count, call.hub().random);
  if (call.size() == 3) call.reply().set(sample.size());
  if (call.size() == 2 && sample.empty()) call.reply().null();
  keys::MembersRemoved removed;
  for (const Drawn& drawn : sample) call.reply().bulk(removed.members.emplace_back(drawn.name));
  return sample.empty() ? Outcome() : call.change(call[1], std::move(removed));
}

}  // namespace

Family sample_commands() {
  static constexpr std::array commands{
      Command{"spop", -2, flag::reads | flag::writes, one_key, spop},
      Command{"srandmember", -2, flag::reads, one_key, tell_sample<keys::Set>},
      Command{"hrandfield", -2, flag::reads, one_key, tell_sample<keys::Hash>},
      Command{"zrandmember", -2, flag::reads, one_key, tell_sample<keys::SortedSet>},
  };
  return commands;
}

}  // namespace koine::redis
