#include "simulation/keyed.h"

#include <fmt/core.h>

#include "core/list_name.h"

namespace koine::test {

std::string stream_member(std::uint64_t time) { return fmt::format("{:020}", time); }

Keyed::Key Keyed::Key::of(const keys::Entry& entry) {
  Key key{.expiry = entry.expiry};
  if (const auto* string = entry.value.as<keys::String>()) {
    key.members[""] = *string;
  } else if (const auto* hash = entry.value.as<keys::Hash>()) {
    key.type = Type::Hash;
    hash->for_each([&](const auto& it) { key.members[it.name] = it.value; });
  } else if (const auto* set = entry.value.as<keys::Set>()) {
    key.type = Type::Set;
    set->for_each([&](const auto& it) { key.members[it.name] = ""; });
  } else if (const auto* sorted = entry.value.as<keys::SortedSet>()) {
    key.type = Type::Sorted;
    sorted->visit(0, sorted->size(), false, [&](keys::ScoredView it) {
      key.members[std::string(it.member)] = fmt::format("{}", it.score);
    });
  } else {
    key.type = Type::Stream;
    for (const auto& [id, fields] : entry.value.as<keys::Stream>()->entries) {
      key.members[stream_member(id.time)] = fields.front().second;
    }
  }
  return key;
}

Keyed Keyed::of(State& state) {
  Keyed keyed;
  for (const auto& [number, space] : state.keys().spaces()) {
    space.for_each([&](const auto& it) { keyed.keys[it.name] = Key::of(it.value); });
  }
  for (const auto& [id, queue] : state.queues()) {
    if (!queue->list.is_private) continue;
    List& list = keyed.lists[std::string(list_key_of(queue->name).name)];
    list = {id, queue->partitions.front().index.end(), {}, queue->list.expiry};
    queue->work_group()->lanes.front().for_each_ready(true, [&list](Run run) {
      for (Offset offset = run.first; offset < run.end; ++offset) list.elements.push_back(offset);
      return true;
    });
    if (queue->list.oldest_end == ListEnd::Right) std::ranges::reverse(list.elements);
  }
  return keyed;
}

Keyed Keyed::at(WallTime now) const {
  Keyed left = *this;
  const auto has_expired = [now](const auto& it) { return it.second.has_expired(now); };
  std::erase_if(left.keys, has_expired);
  std::erase_if(left.lists, has_expired);
  return left;
}

}  // namespace koine::test
