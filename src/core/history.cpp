#include "core/history.h"

#include <cstring>

#include "base/text.h"
#include "core/names.h"
#include "envelope/stored_job.h"

namespace koine {

namespace {

/// A longer head is decoded at once, and only its names are kept.
constexpr std::size_t kept_head_size_max = 768;
/// For an event, its two labels, and all their texts.
constexpr std::size_t event_room = 4 * kibibyte;

void put_text(Buffer& out, std::string_view text) { out.put_sized(shortened(text, name_size_max)); }

}  // namespace

void History::note(const Spot& spot, const Note& note) {
  if (chunk_count_max_ == 0) return;
  const bool needs_chunk = open_ == nullptr || open_->bytes.size() + event_room > chunk_size ||
                           std::chrono::abs(now_.wall - open_->start) > Millis(INT32_MAX);
  if (needs_chunk) [[unlikely]]
    start_chunk();

  Event event{.offset = note.offset,
              .value = note.value,
              .time = static_cast<std::int32_t>((now_.wall - open_->start).count()),
              .place = label_place(spot),
              .actor = note.party != nullptr ? label_actor(*note.party, note.consumer) : nobody,
              .happening = note.happening};
  const std::size_t start = open_->bytes.size();
  open_->bytes.extend(sizeof event);
  if (note.message != nullptr) {
    event.format = note.message->format;
    if (!note.is_same_message || needs_chunk) write_names(*note.message);
  }
  finish(start, event);
}

void History::start_chunk() {
  Chunk chunk{open_ != nullptr ? open_->number + 1 : 1, now_.wall, recorder_.head()};
  if (chunks_.size() == chunk_count_max_) {
    chunk.bytes.swap(chunks_.front().bytes);
    chunk.bytes.clear();
    chunks_.pop_front();
  }
  chunk.bytes.reserve(chunk_size);
  open_ = &chunks_.emplace_back(std::move(chunk));
  place_count_ = actor_count_ = 0;
  const std::size_t half = (chunk_count_max_ + 1) / 2;
  if (chunks_.size() >= half) fading_below_ = chunks_[chunks_.size() - half].head;
}

std::uint16_t History::label_place(const Spot& spot) {
  const Partition& partition = *spot.partition;
  HistoryLabel& label = spot.lane != nullptr ? spot.lane->label : partition.label;
  if (label.chunk == open_->number) [[likely]]
    return label.number;

  const Queue& queue = *partition.queue;
  if (queue.spec.kind == QueueKind::Delay) {
    write_label(
        {.offset = partition.id, .value = Place::delayed, .happening = Happening::PlaceLabel},
        {spot.destination});
    return place_count_++;
  }
  const Event place{
      .offset = partition.id, .value = partition.slot, .happening = Happening::PlaceLabel};
  if (spot.lane != nullptr) {
    write_label(place, {queue.name, spot.lane->group->name});
  } else {
    write_label(place, {queue.name});
  }
  label = {open_->number, place_count_};
  return place_count_++;
}

std::uint16_t History::label_actor(const Party& party, const Consumer* consumer) {
  HistoryLabel& label = consumer != nullptr ? consumer->label : party.label;
  if (label.chunk == open_->number) [[likely]]
    return label.number;
  write_label({.happening = Happening::ActorLabel},
              {party.door, party.address, party.user, party.name,
               consumer != nullptr ? std::string_view(consumer->spec.name) : ""});
  label = {open_->number, actor_count_};
  return actor_count_++;
}

void History::write_label(Event label, std::initializer_list<std::string_view> texts) {
  const std::size_t start = open_->bytes.size();
  open_->bytes.extend(sizeof label);
  for (const std::string_view text : texts) put_text(open_->bytes, text);
  finish(start, label);
}

void History::write_names(const RawMessage& message) {
  Buffer& out = open_->bytes;
  const bool keeps_head = message.head.size() <= kept_head_size_max;
  const std::optional<envelope::Envelope> job = envelope::outline_of(message);
  if (job || !keeps_head) {
    Names names;
    if (job) names.add(*job);
    if (!keeps_head) names.add(codecs_.decode(message));
    out.put_varint(2 + names.others.size());
    put_text(out, names.id);
    put_text(out, names.trace_id);
    for (const std::string& name : names.others) put_text(out, name);
  } else {
    out.put_varint(0);
  }
  if (keeps_head) out.append(message.head);
}

void History::finish(std::size_t start, Event event) {
  event.text_size = static_cast<std::uint16_t>(open_->bytes.size() - start - sizeof event);
  std::memcpy(open_->bytes.data() + start, &event, sizeof event);
}

}  // namespace koine
