#pragma once

#include <deque>
#include <new>

#include "base/buffer.h"
#include "core/queue.h"
#include "core/recorder.h"

namespace koine {

enum class Happening : std::uint8_t {
  Published,
  /// The value is the delay, in milliseconds.
  Delayed,
  /// The broker has moved it here, from where the last of the three departures below says.
  Arrived,
  Duplicate,
  /// The value is 1 if it was invalid, and 0 if the queue was full.
  Refused,
  /// The value counts its deliveries.
  Delivered,
  /// Delivered, and settled by that.
  Taken,
  Released,
  /// The value counts its failures.
  Failed,
  /// The value is the wait, in milliseconds.
  BackingOff,
  Deferred,
  /// The value is a `DeathReason`.
  Dropped,
  Aged,
  // These stand for a run of messages, whose length is the value.
  Fetched,
  Settled,
  Purged,
  Deleted,
  // The departures.
  /// The value is a `DeathReason`.
  DeadLettered,
  Redriven,
  FellDue,
  // Not events: they give the next number to a place or to an actor.
  PlaceLabel,
  ActorLabel,
};

/// What has lately happened to a host's messages, in a ring of fixed size that no restart keeps.
/// Noting an event copies a few bytes. Heads are decoded only when `Story` searches.
class History {
 public:
  static constexpr std::size_t chunk_size = 128 * kibibyte;
  static constexpr std::uint16_t nobody = UINT16_MAX;
  /// For what never took one.
  static constexpr Offset no_offset = UINT64_MAX;

  /// Followed by `text_size` bytes. Those of an event are its names and then its head, and those
  /// of a label its texts, each behind its length.
  struct [[gnu::packed]] Event {
    Offset offset = 0;
    std::uint64_t value = 0;
    /// Milliseconds since the chunk's start.
    std::int32_t time = 0;
    std::uint16_t place = 0;
    std::uint16_t actor = nobody;
    std::uint16_t text_size = 0;
    Happening happening{};
    /// Set if the event names its message. With no text, it is the one that was named last.
    Format format{};
  };

  /// Has all the labels that its events need.
  struct Chunk {
    std::uint64_t number = 0;
    WallTime start;
    /// The journal's head at its start.
    Position head = 0;
    Buffer bytes;
  };

  struct Spot {
    const Partition* partition = nullptr;
    /// Null for what concerns all groups.
    const Lane* lane = nullptr;
    /// For a delayed message: where it is bound.
    std::string_view destination;

    Spot(const Partition& whole, std::string_view bound_for = {})
        : partition(&whole), destination(bound_for) {}
    Spot(const Lane& own) : partition(own.partition), lane(&own) {}
  };

  struct Note {
    Happening happening{};
    Offset offset = no_offset;
    std::uint64_t value = 0;
    // Each of these may be null.
    const Party* party = nullptr;
    const Consumer* consumer = nullptr;
    /// Lets a search find the event by the message's names.
    const RawMessage* message = nullptr;
    /// It is the message of the event before.
    bool is_same_message = false;
  };

  History(std::size_t size, const Recorder& recorder, const Codecs& codecs, const Now& now)
      : chunk_count_max_((size + chunk_size - 1) / chunk_size),
        recorder_(recorder),
        codecs_(codecs),
        now_(now),
        fading_below_(recorder.head()) {}

  /// Inline, so that most of what a caller leaves out costs nothing.
  [[gnu::always_inline]] void note(const Spot& spot, const Note& note) {
    if (chunk_count_max_ == 0) return;
    const bool needs_chunk = open_ == nullptr || open_->bytes.size() + event_room > chunk_size ||
                             std::chrono::abs(now_.wall - open_->start) > Millis(INT32_MAX);
    if (needs_chunk) [[unlikely]]
      start_chunk();
    const HistoryLabel& known = spot.lane != nullptr ? spot.lane->label : spot.partition->label;
    const std::uint16_t place = known.chunk == open_->number ? known.number : label_place(spot);
    const std::uint16_t actor =
        note.party != nullptr ? label_actor(*note.party, note.consumer) : nobody;
    Event& event = add_event(note.happening, note.offset, note.value);
    event.place = place;
    event.actor = actor;
    if (note.message == nullptr) return;
    event.format = note.message->format;
    if (!note.is_same_message || needs_chunk) write_names(event, *note.message);
  }

  /// Whether the arrival of what is stored there has been forgotten, or soon will be.
  [[nodiscard]] bool is_fading(Position position) const { return position < fading_below_; }
  /// Oldest first.
  [[nodiscard]] const std::deque<Chunk>& chunks() const { return chunks_; }

 private:
  /// For an event, its two labels, and all their texts. So the chunk never moves.
  static constexpr std::size_t event_room = 4 * kibibyte;

  Event& add_event(Happening happening, Offset offset, std::uint64_t value) {
    char* const at = open_->bytes.extend(sizeof(Event));
    // The ring is larger than the processor's caches.
    __builtin_prefetch(at + 512, 1);
    const auto time = static_cast<std::int32_t>((now_.wall - open_->start).count());
    return *new (at) Event{.offset = offset, .value = value, .time = time, .happening = happening};
  }

  void start_chunk();
  std::uint16_t label_place(const Spot& spot);
  std::uint16_t label_actor(const Party& party, const Consumer* consumer);
  void write_label(Event& label, std::initializer_list<std::string_view> texts);
  void write_names(Event& event, const RawMessage& message);
  /// Gives the last event its text, which is all that follows it.
  void finish(Event& event);

  const std::size_t chunk_count_max_;
  const Recorder& recorder_;
  const Codecs& codecs_;
  const Now& now_;
  std::deque<Chunk> chunks_;
  /// The newest.
  Chunk* open_ = nullptr;
  std::uint16_t place_count_ = 0;
  std::uint16_t actor_count_ = 0;
  Position fading_below_;
};

}  // namespace koine
