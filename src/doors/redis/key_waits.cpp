#include "doors/redis/key_waits.h"

#include "doors/redis/blocker.h"

namespace koine::redis {

KeyWaits::Place::Place(KeyWaits& waits, Key key, Blocker& blocker)
    : waits_(waits), key_(std::move(key)), blocker_(blocker) {
  Line& line = waits_.lines_[key_];
  line.places.push_back(*this);
  ++line.size;
}

KeyWaits::Place::~Place() {
  unlink();
  if (--waits_.lines_.at(key_).size == 0) waits_.lines_.erase(key_);
}

void KeyWaits::signal(std::uint32_t space, std::string_view name) {
  if (lines_.empty()) return;
  const auto line = lines_.find(Key(space, name));
  if (line != lines_.end() && !std::exchange(line->second.is_signalled, true)) {
    signalled_.push_back(line->first);
  }
}

void KeyWaits::serve_signalled() {
  for (const Key& key : std::exchange(signalled_, {})) {
    const auto line = lines_.find(key);
    if (line == lines_.end()) continue;
    line->second.is_signalled = false;
    // Each that is served leaves the line, and the last takes the line with it.
    std::vector<Blocker*> blockers;
    for (const Place& place : line->second.places) {
      if (blockers.empty() || blockers.back() != &place.blocker_) {
        blockers.push_back(&place.blocker_);
      }
    }
    for (Blocker* blocker : blockers) blocker->retry();
  }
}

}  // namespace koine::redis
