#pragma once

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
};

struct PublishReceipt {
  /// Whether any queue was there to take it.
  bool routed = false;
  Barrier barrier = 0;
  /// A full queue did not take it. Others may have.
  bool refused = false;
  /// It was immediate, and no queue had a consumer ready.
  bool unwanted = false;
};

}  // namespace koine
