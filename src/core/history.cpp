#include "core/history.h"

#include "base/text.h"
#include "core/names.h"
#include "envelope/stored_job.h"

namespace koine {

namespace {

/// A longer head is decoded at once, and only its names are kept.
constexpr std::size_t kept_head_size_max = 768;

void put_text(Buffer& out, std::string_view text) { out.put_sized(shortened(text, name_size_max)); }

}  // namespace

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

  const Queue& queue = *partition.queue;
  if (queue.spec.kind == QueueKind::Delay) {
    write_label(add_event(Happening::PlaceLabel, partition.id, Place::delayed), {spot.destination});
    return place_count_++;
  }
  Event& place = add_event(Happening::PlaceLabel, partition.id, partition.slot);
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
  write_label(add_event(Happening::ActorLabel, 0, 0),
              {party.door, party.address, party.user, party.name,
               consumer != nullptr ? std::string_view(consumer->spec.name) : ""});
  label = {open_->number, actor_count_};
  return actor_count_++;
}

void History::write_label(Event& label, std::initializer_list<std::string_view> texts) {
  for (const std::string_view text : texts) put_text(open_->bytes, text);
  finish(label);
}

void History::write_names(Event& event, const RawMessage& message) {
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
  finish(event);
}

void History::finish(Event& event) {
  const char* const text = reinterpret_cast<const char*>(&event) + sizeof event;
  KOINE_CHECK(open_->bytes.size() <= chunk_size);
  event.text_size = static_cast<std::uint16_t>(open_->bytes.data() + open_->bytes.size() - text);
}

}  // namespace koine
