#pragma once

#include "core/log_window.h"
#include "core/read_cache.h"
#include "core/recorder.h"
#include "core/shared_reads.h"

namespace koine {

/// Finds the bytes of a lane's messages, and reads ahead of a lane whose messages have left memory.
class Loader {
 public:
  enum class Absence : std::uint8_t {
    /// Ask again when `progress()` has changed.
    Loading,
    /// It was trimmed or is damaged, and the lane no longer holds it.
    Gone,
  };

  struct Loaded {
    StoredMessage message;
    Entry entry;
    ByteView stored;
  };

  Loader(Journal& journal, State& state, Recorder& recorder, const HostLimits& limits,
         const Now& now);

  /// The message's views last until the next call, or until something is stored.
  /// What follows `offset` in `upcoming` is read ahead. Requires: the lane holds the message.
  Result<Loaded, Absence> fetch(Lane& lane, Offset offset, const OffsetSet& upcoming);
  /// Requires: the message is ready in `lane`.
  Result<Loaded, Absence> fetch(Lane& lane, Offset offset) {
    return fetch(lane, offset, upcoming_at(lane, offset));
  }
  /// Whether `fetch` would not give `Loading`. It reads ahead likewise, and checks nothing.
  bool prefetch(Lane& lane, Offset offset);
  /// Like `fetch`, for a message that was fetched before. It leaves the lane's read-ahead alone
  /// unless the message has left memory since.
  Result<Loaded, Absence> fetch_again(Lane& lane, Offset offset, const OffsetSet& upcoming);

  [[nodiscard]] bool has(const Entry& entry) {
    return recorder_.find(entry.extent()) || cache_.find(entry.extent());
  }
  /// For a message that is in no lane. Starts no read, and reports no damage.
  Result<Loaded, Absence> find(const Entry& entry);
  /// The first message of `run`, or the last. If that has left memory, this blocks to read it and
  /// its neighbours in `run`. Gives `Loading` only if the read failed, and reports no damage.
  Result<Loaded, Absence> find_now(Partition& partition, Run run, bool from_first);
  /// Starts to read these, unless too much is being read already. Says whether it did.
  bool load(std::vector<Extent> extents, std::function<void()> done);
  void report_damage(const Queue& queue, Offset offset, const Entry& entry);
  [[nodiscard]] std::uint64_t damaged_count() const { return damaged_count_; }
  /// How much one reader should ask for at a time.
  [[nodiscard]] std::size_t window_size_max() const { return window_size_max_; }
  [[nodiscard]] LogWindow& log_window() { return log_window_; }

  /// Lets readers try again after a read failed.
  void advance();
  [[nodiscard]] Instant deadline() const { return retry_at_; }
  [[nodiscard]] std::uint64_t progress() const { return progress_; }

 private:
  static const OffsetSet& upcoming_at(const Lane& lane, Offset offset) {
    return lane.returned.contains(offset) ? lane.returned : lane.fresh;
  }
  /// Call it before the look-up, because a new read makes room by dropping old ones.
  void keep_ahead(Lane& lane, Offset offset, const Entry& entry, const OffsetSet& upcoming);
  /// True if a read that other lanes share brings the message.
  bool read_shared(const Lane& lane, Offset offset, const Entry& entry);
  void read_ahead(Lane& lane, const OffsetSet& upcoming, Offset first, bool is_awaited);

  State& state_;
  Recorder& recorder_;
  const Now& now_;
  ReadCache cache_;
  const std::size_t window_size_max_;
  const std::size_t segment_size_;
  SharedReads shared_;
  LogWindow log_window_;
  std::uint64_t progress_ = 0;
  std::uint64_t damaged_count_ = 0;
  Instant retry_at_ = never;
};

}  // namespace koine
