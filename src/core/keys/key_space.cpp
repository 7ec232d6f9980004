#include "core/keys/key_space.h"

namespace koine::keys {
namespace {

/// What a key costs besides its name and its value.
constexpr std::size_t key_overhead = 256;
constexpr std::size_t described_piece_size = 64 * kibibyte;

}  // namespace

KeySpace::Watch::Watch(KeySpace& keys, Key key)
    : tallies_(keys.tallies_),
      place_(tallies_.try_emplace({key.space, std::string(key.name)}).first),
      changes_seen_(place_->second.changes) {
  ++place_->second.watches;
}

KeySpace::Watch::~Watch() {
  if (--place_->second.watches == 0) tallies_.erase(place_);
}

bool KeySpace::apply(const Change& change) {
  const auto& [key, effect] = change;
  if (std::holds_alternative<SpaceCleared>(effect)) {
    clear(key.space);
    return true;
  }
  // First, because the name may be a view of the key that is about to go.
  touch(key);
  Space::Item* const item = find_item(key);
  if (item == nullptr) return alter(key, item, effect);
  if (const auto* renamed = std::get_if<Renamed>(&effect)) return rename(key, *item, renamed->to);
  if (const auto* expiry = std::get_if<ExpirySet>(&effect)) {
    set_expiry(key.space, *item, expiry->when);
  } else if (std::holds_alternative<Erased>(effect)) {
    erase(key.space, *item);
  } else {
    return alter(key, item, effect);
  }
  return true;
}

const Entry* KeySpace::find(Key key) const {
  const auto space = spaces_.find(key.space);
  const Space::Item* item = space == spaces_.end() ? nullptr : space->second.find(key.name);
  return item == nullptr ? nullptr : &item->value;
}

std::optional<KeySpace::Expiring> KeySpace::next_to_expire() const {
  if (deadlines_.empty()) return std::nullopt;
  const auto& [deadline, item] = *deadlines_.begin();
  return Expiring{std::get<0>(deadline), {std::get<1>(deadline), item->name}};
}

std::size_t KeySpace::expiring_count(std::uint32_t space) const {
  const auto count = expiring_counts_.find(space);
  return count == expiring_counts_.end() ? 0 : count->second;
}

void KeySpace::describe(const std::function<void(const Change&)>& visit) const {
  for (const auto& numbered : spaces_) {
    numbered.second.for_each([&](const Space::Item& item) {
      const Key key{numbered.first, item.name};
      item.value.value.describe(described_piece_size,
                                [&](Effect effect) { visit({key, std::move(effect)}); });
      if (item.value.expiry) visit({key, ExpirySet{item.value.expiry}});
    });
  }
}

KeySpace::Space::Item* KeySpace::find_item(Key key) {
  const auto space = spaces_.find(key.space);
  return space == spaces_.end() ? nullptr : space->second.find(key.name);
}

bool KeySpace::alter(Key key, Space::Item* item, const Effect& effect) {
  if (item == nullptr) {
    Value value;
    if (key.name.size() > name_size_max || !value.apply(effect)) return false;
    add(key, std::move(value));
    return true;
  }
  Value& value = item->value.value;
  const std::size_t before = value.footprint();
  if (!value.apply(effect)) return false;
  footprint_ += value.footprint() - before;
  if (value.is_void()) erase(key.space, *item);
  return true;
}

bool KeySpace::rename(Key key, Space::Item& item, ByteView to) {
  const Key target{key.space, to};
  if (to.size() > name_size_max || find(target) != nullptr) return false;
  touch(target);
  footprint_ -= item.value.value.footprint();
  set_expiry(key.space, add(target, std::exchange(item.value.value, {})), item.value.expiry);
  erase(key.space, item);
  return true;
}

KeySpace::Space::Item& KeySpace::add(Key key, Value value) {
  footprint_ += key_overhead + key.name.size() + value.footprint();
  const std::optional<Vacancy> vacancy = std::exchange(vacancy_, std::nullopt);
  const bool replaces =
      vacancy && vacancy->space == key.space && vacancy->name_hash == StringHash()(key.name);
  Space& keys = spaces_[key.space];
  Space::Item& item = replaces ? keys.add_at(vacancy->serial, key.name) : keys.add(key.name);
  item.value.value = std::move(value);
  return item;
}

void KeySpace::erase(std::uint32_t space, Space::Item& item) {
  set_expiry(space, item, std::nullopt);
  footprint_ -= key_overhead + item.name.size() + item.value.value.footprint();
  Space& keys = spaces_.at(space);
  vacancy_ = {space, StringHash()(item.name), item.serial};
  keys.erase(item);
  if (keys.size() > 0) return;
  spaces_.erase(space);
  vacancy_.reset();
}

void KeySpace::clear(std::uint32_t space) {
  const auto found = spaces_.find(space);
  if (found == spaces_.end()) return;
  found->second.for_each([&](const Space::Item& item) {
    touch({space, item.name});
    footprint_ -= key_overhead + item.name.size() + item.value.value.footprint();
    if (item.value.expiry) deadlines_.erase({*item.value.expiry, space, item.serial});
  });
  expiring_counts_.erase(space);
  spaces_.erase(found);
  vacancy_.reset();
}

void KeySpace::set_expiry(std::uint32_t space, Space::Item& item, std::optional<WallTime> when) {
  if (const auto old = std::exchange(item.value.expiry, when)) {
    deadlines_.erase({*old, space, item.serial});
    --expiring_counts_[space];
  }
  if (when) {
    deadlines_.emplace(Deadline(*when, space, item.serial), &item);
    ++expiring_counts_[space];
  }
}

void KeySpace::touch(Key key) {
  if (tallies_.empty()) return;
  const auto tally = tallies_.find({key.space, std::string(key.name)});
  if (tally != tallies_.end()) ++tally->second.changes;
}

}  // namespace koine::keys
