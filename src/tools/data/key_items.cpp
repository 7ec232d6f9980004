#include "tools/data/key_items.h"

#include "base/overloaded.h"

namespace koine::data {
namespace {

constexpr std::size_t key_piece_size = 64 * kibibyte;

std::vector<item::Pair> pairs_of(const std::vector<keys::FieldView>& fields) {
  std::vector<item::Pair> pairs;
  pairs.reserve(fields.size());
  for (const auto& [name, value] : fields) pairs.push_back({std::string(name), std::string(value)});
  return pairs;
}

std::vector<keys::FieldView> views_of(const std::vector<item::Pair>& pairs) {
  std::vector<keys::FieldView> fields;
  fields.reserve(pairs.size());
  for (const auto& [name, value] : pairs) fields.push_back({name, value});
  return fields;
}

/// Requires: the effect is one that describes a value.
item::Key with_piece(item::Key key, const keys::Effect& effect) {
  std::visit(Overloaded{
                 [&](const keys::StringSet& it) { key.string = it.value; },
                 [&](const keys::FieldsSet& it) { key.hash = pairs_of(it.fields); },
                 [&](const keys::MembersAdded& it) {
                   key.set.emplace(it.members.begin(), it.members.end());
                 },
                 [&](const keys::ScoresSet& it) {
                   std::vector<item::Scored>& members = key.sorted_set.emplace();
                   for (const auto& [member, score] : it.members) {
                     members.push_back({std::string(member), score});
                   }
                 },
                 [&](const keys::EntryAdded& it) { key.entry = {it.id, pairs_of(it.fields)}; },
                 [&](const keys::StreamAdvanced& it) { key.last_id = it.last_id; },
                 [](const auto&) { KOINE_UNREACHABLE(); },
             },
             effect);
  return key;
}

bool has_entry(const keys::Stream& stream, const item::StreamEntry& entry) {
  const auto found = stream.entries.find(entry.id);
  return found != stream.entries.end() &&
         std::ranges::equal(found->second, entry.fields, [](const auto& held, const auto& given) {
           return held.first == given.name && held.second == given.value;
         });
}

}  // namespace

Result<std::uint64_t> give_keys(const keys::KeySpace& keys, const item::Sink& sink) {
  Result<void> outcome;
  std::uint64_t count = 0;
  for (const auto& numbered : keys.spaces()) {
    count += numbered.second.size();
    numbered.second.for_each([&](const keys::KeySpace::Space::Item& held) {
      const item::Key key{held.name, numbered.first, held.value.expiry};
      held.value.value.describe(key_piece_size, [&](const keys::Effect& effect) {
        if (outcome) outcome = sink(with_piece(key, effect));
      });
    });
  }
  KOINE_TRY(outcome);
  return count;
}

std::vector<keys::Change> changes_for(const item::Key& given, const keys::KeySpace& keys) {
  const keys::Key key{given.space, given.name};
  const keys::Entry* present = keys.find(key);
  const keys::Stream* stream = present != nullptr ? present->value.as<keys::Stream>() : nullptr;
  std::vector<keys::Change> changes;
  const auto add = [&](keys::Effect effect) { changes.push_back({key, std::move(effect)}); };
  if (given.string) add(keys::StringSet{*given.string});
  if (given.hash) add(keys::FieldsSet{views_of(*given.hash)});
  if (given.set) add(keys::MembersAdded{{given.set->begin(), given.set->end()}});
  if (given.sorted_set) {
    keys::ScoresSet scores;
    for (const auto& [member, score] : *given.sorted_set) scores.members.push_back({member, score});
    add(std::move(scores));
  }
  if (given.entry && (stream == nullptr || !has_entry(*stream, *given.entry))) {
    add(keys::EntryAdded{given.entry->id, views_of(given.entry->fields)});
  }
  if (given.last_id && (stream == nullptr || stream->last_id < *given.last_id)) {
    add(keys::StreamAdvanced{*given.last_id});
  }
  if (given.expiry) add(keys::ExpirySet{given.expiry});
  return changes;
}

}  // namespace koine::data
