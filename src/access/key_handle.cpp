#include "access/key_handle.h"

#include "core/host.h"

namespace koine {

Answer<void> KeyHandle::check_change(ByteView name) {
  if (name.size() > keys::KeySpace::name_size_max) return Error::InvalidName;
  if (!allows(Right::Write, name)) return handle_.deny(Right::Write, "key", name);
  return {};
}

Answer<const keys::Entry*> KeyHandle::find(keys::Key key, Right right) {
  if (!allows(right, key.name)) return handle_.deny(right, "key", key.name);
  return find_live(key);
}

Answer<void> KeyHandle::change(keys::Key key, keys::Effect effect) {
  KOINE_CHECK(!std::holds_alternative<keys::SpaceCleared>(effect));
  KOINE_TRY(check_change(key.name));
  if (const auto* renamed = std::get_if<keys::Renamed>(&effect)) {
    KOINE_TRY(find(key, Right::Read));
    KOINE_TRY(check_change(renamed->to));
  }
  handle_.host_.recorder().record(record::KeyChanged{key, std::move(effect)});
  return {};
}

void KeyHandle::clear(std::uint32_t space) {
  const keys::KeySpace::Space* const found = find_space(space);
  if (found == nullptr) return;
  std::vector<ByteView> names;
  found->for_each([&](const auto& item) {
    if (allows(Right::Write, item.name)) names.push_back(item.name);
  });
  Recorder& recorder = handle_.host_.recorder();
  if (names.size() == found->size()) {
    recorder.record(record::KeyChanged{{space}, keys::SpaceCleared{}});
    return;
  }
  for (const ByteView name : names) {
    recorder.record(record::KeyChanged{{space, name}, keys::Erased{}});
  }
}

std::uint64_t KeyHandle::scan(std::uint32_t space, std::uint64_t cursor, std::size_t count,
                              const std::function<void(ByteView name, const keys::Entry&)>& visit) {
  const keys::KeySpace::Space* const found = find_space(space);
  if (found == nullptr) return 0;
  return found->scan(cursor, count, [&, now = handle_.wall_time()](const auto& item) {
    if (!item.value.has_expired(now) && allows(Right::Read, item.name)) {
      visit(item.name, item.value);
    }
  });
}

Answer<std::unique_ptr<keys::KeySpace::Watch>> KeyHandle::watch(keys::Key key) {
  // Finding it erases it if it has expired, which is then no change.
  KOINE_TRY(find(key, allows(Right::Write, key.name) ? Right::Write : Right::Read));
  return std::make_unique<keys::KeySpace::Watch>(handle_.host_.state().keys(), key);
}

bool KeyHandle::has_changed(const keys::KeySpace::Watch& watch) {
  find_live(watch.key());
  return watch.has_changed();
}

KeyHandle::Census KeyHandle::census(std::uint32_t space) const {
  const keys::KeySpace::Space* const found = find_space(space);
  if (found == nullptr) return {};
  return {found->size(), handle_.host_.state().keys().expiring_count(space)};
}

KeyHandle::Usage KeyHandle::usage() const {
  Host& host = handle_.host_;
  return {host.state().keys().footprint(), host.context().limits.key_space_size,
          host.recorder().open_size()};
}

const keys::Entry* KeyHandle::find_live(keys::Key key) {
  const keys::Entry* const entry = handle_.host_.state().keys().find(key);
  if (entry == nullptr || !entry->has_expired(handle_.wall_time())) return entry;
  // Recovery has no clock, so it must be told before the name is used again.
  handle_.host_.recorder().record(record::KeyChanged{key, keys::Erased{}});
  return nullptr;
}

const keys::KeySpace::Space* KeyHandle::find_space(std::uint32_t space) const {
  const auto& spaces = handle_.host_.state().keys().spaces();
  const auto found = spaces.find(space);
  return found == spaces.end() ? nullptr : &found->second;
}

}  // namespace koine
