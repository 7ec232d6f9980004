#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include "doors/redis/call.h"

// What the commands of several types have in common.
namespace koine::redis {

using NameSet = boost::unordered_flat_set<ByteView, StringHash>;

/// Of a value that may be missing.
template <typename T>
[[nodiscard]] std::size_t size_of(const T* value) {
  return value != nullptr ? value->size() : 0;
}

template <typename T>
[[nodiscard]] bool has_member(const keys::Dictionary<T>* dictionary, ByteView member) {
  return dictionary != nullptr && dictionary->find(member) != nullptr;
}

[[nodiscard]] inline bool has_member(const keys::SortedSet* sorted, ByteView member) {
  return sorted != nullptr && sorted->score_of(member).has_value();
}

/// STRLEN, HLEN, SCARD and ZCARD.
template <typename T>
Outcome tell_size(Call& call) {
  const auto found = call.find<T>(call[1]);
  KOINE_TRY(found);
  call.reply().integer(size_of(*found));
  return {};
}

/// HEXISTS and SISMEMBER.
template <typename T>
Outcome tell_membership(Call& call) {
  const auto found = call.find<T>(call[1]);
  KOINE_TRY(found);
  call.reply().integer(has_member(*found, call[2]));
  return {};
}

/// HDEL, SREM and ZREM.
template <typename T>
Outcome remove_members(Call& call) {
  const auto found = call.find<T>(call[1]);
  KOINE_TRY(found);
  const std::size_t size_before = size_of(*found);
  keys::MembersRemoved removed;
  std::ranges::copy_if(call.from(2), std::back_inserter(removed.members),
                       [&](ByteView member) { return has_member(*found, member); });
  if (!removed.members.empty()) KOINE_TRY(call.change(call[1], std::move(removed)));
  call.reply().integer(size_before - size_of(*call.find<T>(call[1])));
  return {};
}

/// Applies an effect that adds members, and gives how many of them were new.
template <typename T>
[[nodiscard]] Parsed<std::size_t> add_members(Call& call, const T* before, keys::Effect effect) {
  const std::size_t size_before = size_of(before);
  KOINE_TRY(call.change(call[1], std::move(effect)));
  return size_of(before != nullptr ? before : *call.find<T>(call[1])) - size_before;
}

/// Reads the options of SINTERCARD and ZINTERCARD, and gives the most that they may answer.
[[nodiscard]] Parsed<std::size_t> cardinality_limit(Arguments options);

/// Replaces the key that word 1 names with these members, which may be views of its old value.
/// Answers with their number.
Outcome store_members(Call& call, const std::vector<ByteView>& members);
Outcome store_members(Call& call, const std::vector<keys::ScoredView>& members);

}  // namespace koine::redis
