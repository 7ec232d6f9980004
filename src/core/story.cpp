#include "core/story.h"

#include <cstring>

#include "base/byte_reader.h"

namespace koine {

namespace {

/// An event counts 1, and decoding a head this much more.
constexpr std::size_t effort_per_head = 40;
constexpr std::size_t story_effort_per_slice = 20'000;
constexpr std::size_t restarts_max = 8;

bool is_run(Happening happening) {
  return happening >= Happening::Fetched && happening <= Happening::Deleted;
}

Names read_names(Format format, ByteView text, const Codecs& codecs) {
  ByteReader reader(text);
  Names names;
  if (std::uint64_t count = reader.get_varint(); count > 0) {
    names.id = reader.get_sized();
    names.trace_id = reader.get_sized();
    for (; count > 2; --count) names.others.emplace_back(reader.get_sized());
  }
  if (!reader.at_end()) names.add(codecs.decode({.format = format, .head = reader.rest()}));
  return names;
}

}  // namespace

bool Story::go_on(const History& history, const Codecs& codecs) {
  const std::deque<History::Chunk>& chunks = history.chunks();
  for (std::size_t effort = 0; effort < story_effort_per_slice;) {
    if (chunks.empty()) return true;
    next_chunk_ = std::max(next_chunk_, chunks.front().number);
    effort += read(chunks[next_chunk_ - chunks.front().number], codecs);
    if (earlier_ && ++restart_count_ <= restarts_max) {
      const std::size_t restart_count = restart_count_;
      *this = Story(*earlier_);
      restart_count_ = restart_count;
    } else if (is_cut_ || next_chunk_++ == chunks.back().number) {
      return true;
    }
  }
  return false;
}

std::size_t Story::read(const History::Chunk& chunk, const Codecs& codecs) {
  Labels labels;
  ByteView named_text;
  std::optional<Names> names;
  std::size_t effort = 0;
  for (ByteReader reader(chunk.bytes.view()); !reader.at_end() && !is_cut_; ++effort) {
    History::Event event;
    std::memcpy(&event, reader.take(sizeof event).data(), sizeof event);
    const ByteView text = reader.take(event.text_size);
    if (event.happening == Happening::PlaceLabel) {
      labels.spots.push_back({event.offset, static_cast<std::uint32_t>(event.value), text});
      continue;
    }
    if (event.happening == Happening::ActorLabel) {
      labels.actors.push_back(text);
      continue;
    }

    // A packed field binds to no reference.
    const Offset offset = event.offset;
    const Key key{labels.spots[event.place].partition, offset};
    const bool is_named = event.format != Format{} && (!name_.empty() || followed_.contains(key));
    if (!text.empty() && text != named_text) {
      named_text = text;
      names.reset();
    }
    if (is_named && !names) {
      names = read_names(event.format, named_text, codecs);
      effort += effort_per_head;
    }
    consider(event, key, is_named && names ? &*names : nullptr);

    const Offset end = key.second + (is_run(event.happening) ? event.value - 1 : 0);
    for (auto found = followed_.lower_bound(key);
         found != followed_.end() && found->first <= Key{key.first, end}; ++found) {
      add(chunk.start + Millis(event.time), event, labels, found->first.second, found->second);
    }
    if (key.second == History::no_offset) followed_.erase(key);
  }
  return effort;
}

void Story::consider(const History::Event& event, Key key, const Names* names) {
  const bool is_moved = event.happening == Happening::Arrived ||
                        (event.happening == Happening::Delayed && event.actor == History::nobody);
  if (is_moved && last_departure_) {
    if (const auto source = followed_.find(*last_departure_); source != followed_.end()) {
      followed_.emplace(key, source->second);
    } else if (key == first_ && last_departure_->second != History::no_offset) {
      earlier_ = last_departure_;
    }
  }
  if (names != nullptr && (name_.empty() || names->has(name_))) followed_[key] = names->id;
  if (event.happening >= Happening::DeadLettered) last_departure_ = key;
}

void Story::add(WallTime time, const History::Event& event, const Labels& labels, Offset offset,
                const std::string& id) {
  is_cut_ = events_.size() == event_count_max;
  if (is_cut_) return;
  const Labels::Spot& spot = labels.spots[event.place];
  ByteReader place(spot.texts);
  Event& added = events_.emplace_back(
      Event{time, event.happening, event.value, std::string(place.get_sized())});
  if (!place.at_end()) added.group = place.get_sized();
  if (offset != History::no_offset) added.place = {spot.slot, offset};
  added.id = id;
  if (event.actor == History::nobody) return;
  ByteReader actor(labels.actors[event.actor]);
  Actor& who = added.actor.emplace();
  for (std::string* text : {&who.door, &who.address, &who.user, &who.name, &who.consumer})
    *text = actor.get_sized();
}

}  // namespace koine
