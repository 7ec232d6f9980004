#include <array>

#include "doors/redis/admission.h"
#include "doors/redis/collection.h"
#include "doors/redis/scan.h"
#include "wire/resp/numbers.h"

namespace koine::redis {
namespace {

using Members = std::vector<ByteView>;

Members members_of(const keys::Set* set) {
  Members members;
  members.reserve(size_of(set));
  if (set != nullptr) set->for_each([&](const keys::Set::Item& it) { members.push_back(it.name); });
  return members;
}

void reply_members(resp::Reply& reply, Members members) {
  // Redis gives a small set of integers in their order, and programs come to rely on it.
  constexpr std::size_t sorted_size_max = 512;
  if (members.size() <= sorted_size_max &&
      std::ranges::all_of(members, [](ByteView it) { return resp::to_integer(it).has_value(); })) {
    std::ranges::sort(members, {}, resp::to_integer);
  }
  reply.set(members.size());
  for (const ByteView member : members) reply.bulk(member);
}

Outcome sadd(Call& call) {
  const auto set = call.find<keys::Set>(call[1]);
  KOINE_TRY(set);
  keys::MembersAdded effect;
  std::ranges::copy_if(call.from(2), std::back_inserter(effect.members),
                       [&](ByteView member) { return !has_member(*set, member); });
  const auto added =
      effect.members.empty() ? Parsed<std::size_t>(0U) : add_members(call, *set, std::move(effect));
  KOINE_TRY(added);
  call.reply().integer(*added);
  return {};
}

Outcome smismember(Call& call) {
  const auto set = call.find<keys::Set>(call[1]);
  KOINE_TRY(set);
  call.reply().array(call.size() - 2);
  for (const ByteView member : call.from(2)) call.reply().integer(has_member(*set, member));
  return {};
}

Outcome smove(Call& call) {
  const auto source = call.find<keys::Set>(call[1]);
  KOINE_TRY(source);
  if (*source != nullptr) KOINE_TRY(call.find<keys::Set>(call[2]));
  const bool is_member = has_member(*source, call[3]);
  call.reply().integer(is_member);
  if (!is_member || call[1] == call[2]) return {};
  const keys::Set* destination = *call.find<keys::Set>(call[2]);
  if (destination == nullptr) KOINE_TRY(admit_larger_key(call));
  if (!has_member(destination, call[3])) {
    KOINE_TRY(call.change(call[2], keys::MembersAdded{{call[3]}}));
  }
  return call.change(call[1], keys::MembersRemoved{{call[3]}});
}

Outcome sscan(Call& call) {
  return scan_collection<keys::Set>(
      call, [](Scan& scan, const keys::Set::Item& member) { scan.add(member.name); });
}

using Sets = std::vector<const keys::Set*>;

// Each is given the first set, and the different ones among the rest. So none does more work than
// there are members in all.

Members intersect_sets(const keys::Set* first, const Sets& others) {
  Members members = members_of(first);
  for (const keys::Set* other : others) {
    std::erase_if(members, [&](ByteView it) { return !has_member(other, it); });
  }
  return members;
}

Members unite_sets(const keys::Set* first, const Sets& others) {
  Members members = members_of(first);
  NameSet added;
  for (const keys::Set* other : others) {
    for (const ByteView member : members_of(other)) {
      if (!has_member(first, member) && added.insert(member).second) members.push_back(member);
    }
  }
  return members;
}

Members subtract_sets(const keys::Set* first, const Sets& others) {
  const Members unwanted = unite_sets(nullptr, others);
  const NameSet index(unwanted.begin(), unwanted.end());
  Members members = members_of(first);
  std::erase_if(members, [&](ByteView it) { return index.contains(it); });
  return members;
}

using SetAlgebra = Members (*)(const keys::Set*, const Sets&);

Parsed<Members> combine_named(Call& call, Arguments names, SetAlgebra algebra) {
  const auto first = call.find_source<keys::Set>(names.front());
  KOINE_TRY(first);
  Sets others;
  NameSet seen;
  for (const ByteView name : names.subspan(1)) {
    const auto other = call.find_source<keys::Set>(name);
    KOINE_TRY(other);
    if (seen.insert(name).second) others.push_back(*other);
  }
  return algebra(*first, others);
}

template <SetAlgebra Combine>
Outcome combine_sets(Call& call) {
  const bool stores = call.command().has(flag::writes);
  auto members = combine_named(call, call.from(stores ? 2 : 1), Combine);
  KOINE_TRY(members);
  if (stores) return store_members(call, *members);
  reply_members(call.reply(), std::move(*members));
  return {};
}

Outcome sintercard(Call& call) {
  const auto count = resp::to_integer(call[1]);
  if (!count || *count < 1) return Refusal("ERR numkeys should be greater than 0");
  if (*count > std::ssize(call.from(2))) {
    return Refusal("ERR Number of keys can't be greater than number of args");
  }
  const auto limit = cardinality_limit(call.from(2).subspan(*count));
  KOINE_TRY(limit);
  const auto members = combine_named(call, call.from(2).first(*count), intersect_sets);
  KOINE_TRY(members);
  call.reply().integer(std::min(members->size(), *limit));
  return {};
}

}  // namespace

Family set_commands() {
  static constexpr std::array commands{
      Command{"sadd", -3, flag::fills, one_key, sadd},
      Command{"srem", -3, flag::writes, one_key, remove_members<keys::Set>},
      Command{"smove", 4, flag::reads | flag::writes, two_keys, smove},
      Command{"scard", 2, flag::reads, one_key, tell_size<keys::Set>},
      Command{"sismember", 3, flag::reads, one_key, tell_membership<keys::Set>},
      Command{"smismember", -3, flag::reads, one_key, smismember},
      Command{"smembers", 2, flag::reads, one_key, combine_sets<unite_sets>},
      Command{"sscan", -3, flag::reads, one_key, sscan},
      Command{"sinter", -2, flag::reads, all_keys, combine_sets<intersect_sets>},
      Command{"sintercard", -3, flag::reads, no_keys, sintercard},
      Command{"sunion", -2, flag::reads, all_keys, combine_sets<unite_sets>},
      Command{"sdiff", -2, flag::reads, all_keys, combine_sets<subtract_sets>},
      Command{"sinterstore", -3, flag::fills, all_keys, combine_sets<intersect_sets>},
      Command{"sunionstore", -3, flag::fills, all_keys, combine_sets<unite_sets>},
      Command{"sdiffstore", -3, flag::fills, all_keys, combine_sets<subtract_sets>},
  };
  return commands;
}

}  // namespace koine::redis
