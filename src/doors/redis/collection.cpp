#include "doors/redis/collection.h"

#include <deque>

#include "doors/redis/admission.h"

namespace koine::redis {
namespace {

/// `effect` names the members of `copies`.
Outcome store_copies(Call& call, const std::deque<std::string>& copies, keys::Effect effect) {
  std::size_t size = 0;
  for (const std::string& copy : copies) size += copy.size() + (2 * varint_size_max);
  KOINE_TRY(admit_result(call, size));
  KOINE_TRY(call.make_way(call[1]));
  call.reply().integer(copies.size());
  if (copies.empty()) return {};
  call.signal(call[1]);
  return call.change(call[1], std::move(effect));
}

}  // namespace

Parsed<std::size_t> cardinality_limit(Arguments options) {
  std::size_t limit = SIZE_MAX;
  for (; !options.empty(); options = options.subspan(2)) {
    if (options.size() < 2 || !is_word(options[0], "limit")) return syntax_error();
    const auto count = count_argument(options[1], "ERR LIMIT can't be negative");
    KOINE_TRY(count);
    limit = *count > 0 ? *count : SIZE_MAX;
  }
  return limit;
}

Outcome store_members(Call& call, const std::vector<ByteView>& members) {
  const std::deque<std::string> copies(members.begin(), members.end());
  return store_copies(call, copies, keys::MembersAdded{{copies.begin(), copies.end()}});
}

Outcome store_members(Call& call, const std::vector<keys::ScoredView>& members) {
  std::deque<std::string> copies;
  keys::ScoresSet effect;
  for (const auto& [member, score] : members) {
    effect.members.push_back({copies.emplace_back(member), score});
  }
  return store_copies(call, copies, std::move(effect));
}

}  // namespace koine::redis
