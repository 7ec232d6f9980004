#pragma once

#include "core/read_cache.h"
#include "core/recorder.h"

namespace koine {

/// Finds the bytes of a lane's messages, and reads ahead of a lane whose messages have left memory.
class Loader {
 public:
  enum class Absence : std::uint8_t {
    /// Ask again when `progress()` has changed.
    Loading,
    /// The stored bytes fail their checksum.
    Damaged,
  };

  struct Loaded {
    StoredMessage message;
    Entry entry;
  };

  Loader(Journal& journal, State& state, Recorder& recorder, const HostLimits& limits,
         const Now& now);

  /// The message's views last until the next call, or until something is stored.
  /// Requires: the message is ready in `lane`.
  Result<Loaded, Absence> fetch(Lane& lane, Offset offset);

  /// Lets readers try again after a read failed.
  void advance();
  [[nodiscard]] Instant deadline() const { return retry_at_; }
  [[nodiscard]] std::uint64_t progress() const { return progress_; }

 private:
  void read_ahead(Lane& lane, bool from_start);

  State& state_;
  Recorder& recorder_;
  const Now& now_;
  ReadCache cache_;
  const std::size_t window_size_max_;
  std::uint64_t progress_ = 0;
  Instant retry_at_ = never;
};

}  // namespace koine
