#pragma once

#include <deque>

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

  void note(const Spot& spot, const Note& note);
  /// Whether the arrival of what is stored there has been forgotten, or soon will be.
  [[nodiscard]] bool is_fading(Position position) const { return position < fading_below_; }
  /// Oldest first.
  [[nodiscard]] const std::deque<Chunk>& chunks() const { return chunks_; }

 private:
  void start_chunk();
  std::uint16_t label_place(const Spot& spot);
  std::uint16_t label_actor(const Party& party, const Consumer* consumer);
  void write_label(Event label, std::initializer_list<std::string_view> texts);
  void write_names(const RawMessage& message);
  /// Gives the event at `start` its text, which is all that follows it.
  void finish(std::size_t start, Event event);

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
