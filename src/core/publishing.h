#pragma once

#include <array>
#include <span>
#include <string>

#include "base/list.h"
#include "core/types.h"

namespace koine {

struct Paused;

/// A publisher that its protocol can pause. See `QueueRules::pause_above_bytes`.
class Pausable : public ListHook<Paused> {
 public:
  virtual ~Pausable() = default;

  // Neither may call back into the host.
  virtual void on_pause() = 0;
  virtual void on_resume() = 0;
};

/// What a publisher knows a message by, so that it can send it again when it is unsure of its fate.
struct Identity {
  std::array<char, 16> key{};
  /// A queue that took the message less than this long ago does not take it again.
  Millis window{};
  /// Given back to whoever repeats it.
  std::uint64_t tag = 0;
  /// It is never forgotten early to make room. Instead, a publish is refused when there is none.
  bool is_promised = false;
};

struct PublishOptions {
  /// The message is routed by each of these as well as by its own key.
  std::span<const std::string> more_keys;
  /// How many of those, counted from the last, are never shown to a consumer.
  std::uint32_t hidden_key_count = 0;
  std::optional<Millis> time_to_live;
  std::uint8_t priority = 0;
  /// The message is routed only after this long.
  Millis delay{};
  /// For `ConsumerSpec::not_from`.
  ClientId origin = 0;
  /// It enters only the queues that have a consumer ready for it.
  bool immediate = false;
  /// Whether the answer may be `Busy` while a full queue's consumers take their turn.
  bool may_wait = true;
  Pausable* pausable = nullptr;
  std::optional<Identity> identity;
  /// For a publisher that expects every queue to be durable. It does not change a queue that is
  /// exclusive or auto-delete.
  bool makes_durable = false;
  /// It leaves a private list private.
  bool is_for_list = false;
  /// Whether a policy may keep it out as repeated or malformed. Not if it is only being moved.
  bool is_screened = true;
  /// `Publisher::violation_of` has found nothing.
  bool is_checked = false;
  /// See `PartitionOrder::ByKey`. At most `name_size_max` bytes.
  std::string_view ordering_key;
  /// For a message that is sent to one queue. Requires: the queue has it.
  std::optional<std::uint32_t> partition;
};

struct PublishReceipt {
  /// Whether any queue was there to take it.
  bool routed = false;
  Barrier barrier = 0;
  /// A full queue, or one with a schema, did not take it. Others may have.
  bool refused = false;
  /// It was immediate, and no queue had a consumer ready.
  bool unwanted = false;
  /// What refused it was a limit on bytes.
  bool is_over_bytes = false;
  /// If it was a schema that refused it, why. Valid until the next publish.
  std::string_view violation;
  /// The tag of the first copy, if a queue had had it already.
  std::optional<std::uint64_t> repeat_of;
  /// Where it went in the first queue that it entered: a `Place`.
  std::uint32_t partition = 0;
  Offset offset = 0;
};

}  // namespace koine
