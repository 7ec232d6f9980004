#pragma once

#include <algorithm>
#include <optional>

#include "core/error.h"
#include "core/state.h"
#include "core/stored_message.h"
#include "core/tail_cache.h"

namespace koine {

/// Changes the state at once, and gathers the records into batches for the journal. One batch
/// fills while the one before it syncs. Everything recorded between two calls of `commit` becomes
/// durable together, which is what makes an operation of many records atomic.
class Recorder {
 public:
  Recorder(Journal& journal, const Journal::Claim& claim, State& state, const HostLimits& limits,
           const Now& now);

  /// Whether `size` more bytes of messages may be stored now.
  Answer<void> admit(std::size_t size);
  /// Whether a copy of the message must wait for the disk. Ask before reading it: two that wait
  /// would push each other's reads out of the cache without end.
  bool is_too_busy_to_copy(const Entry* entry);
  /// Whether something may be created now. A full disk does not forbid it: a consumer declares
  /// its queue before it drains it.
  [[nodiscard]] Answer<void> admit_bookkeeping() const {
    if (open_->records.size() >= batch_size_max_) {
      return Error::Busy;
    }
    return {};
  }

  // Requires: the record agrees with the state.
  void record(const record::Record& record);
  void record(const record::Published& record);
  void record_settled(Lane& lane, Run run);
  Taken& record_delivered(Lane& lane, Offset offset);

  /// Invalidates what `find` gave.
  /// Requires: its size was admitted, and it does not point into what `find` gave.
  Entry store(const StoredMessage& message);
  /// Stores again what was read at `from`, and returns its new position.
  Position store_copy(ByteView stored, Position from);
  /// A stored message, if it is new enough to be in memory.
  [[nodiscard]] std::optional<ByteView> find(Extent extent);

  /// The barrier of all that has been recorded.
  [[nodiscard]] Barrier barrier() const { return is_empty() ? head_ : head_ + 1; }
  /// The barrier of the message stored at `position`.
  [[nodiscard]] Barrier barrier_of(Position position) const {
    if (position >= head_) return head_ + 1;
    return position >= durable_ ? head_ : 0;
  }
  /// Says that somebody is waiting. Records that nobody waits for are committed a little later.
  void demand(Barrier barrier) { demanded_ |= barrier > head_; }

  /// Hands the open batch to the journal, if it is due and the journal is free.
  void commit();
  /// When `commit` next has something to do, unless the journal calls back first.
  [[nodiscard]] Instant deadline() const { return std::min(next_commit(), wake_refused_at_); }

  [[nodiscard]] bool is_empty() const { return open_->size() == 0 && !open_run_; }
  [[nodiscard]] std::size_t open_size() const { return open_->size(); }
  /// Whether the open batch is large enough to be committed without being waited for.
  [[nodiscard]] bool is_crowded() const { return open_->size() >= batch_size_max_ / 4; }
  /// Whether messages are being refused for lack of space. If so it asks for space again, so that
  /// the answer changes although nobody publishes.
  [[nodiscard]] bool is_disk_full();
  [[nodiscard]] Epoch epoch() const { return epoch_; }
  [[nodiscard]] Position head() const { return head_; }
  /// Its address is stable, so that a connection can watch it.
  [[nodiscard]] const Position& durable() const { return durable_; }
  /// Changes whenever something that was `Busy` may no longer be.
  [[nodiscard]] std::uint64_t progress() const { return progress_; }
  [[nodiscard]] Instant last_commit() const { return last_commit_; }
  /// Of the batches that have become durable since the start.
  [[nodiscard]] std::uint64_t commit_count() const { return commit_count_; }
  [[nodiscard]] std::uint64_t committed_size() const { return committed_size_; }
  /// Once set, nothing more becomes durable.
  [[nodiscard]] const std::optional<Failure>& failure() const { return failure_; }

 private:
  /// Deliveries or settlements of consecutive offsets, not yet written, that share one record.
  struct OpenRun {
    bool settled = false;
    Id lane = 0;
    Run run;
  };

  void extend_run(bool settled, Id lane, Run run);
  void close_run();
  [[nodiscard]] Instant due() const;
  [[nodiscard]] Instant next_commit() const;
  void finish_append(const Journal::Outcome& outcome);

  Journal& journal_;
  State& state_;
  const Now& now_;
  const std::size_t batch_size_max_;
  const Epoch epoch_;
  Position head_;
  Position durable_;
  std::unique_ptr<Batch> open_ = std::make_unique<Batch>();
  std::unique_ptr<Batch> syncing_ = std::make_unique<Batch>();
  std::optional<OpenRun> open_run_;
  TailCache tail_;
  bool demanded_ = false;
  bool needs_seal_ = false;
  Instant last_commit_;
  /// When to ask again for room that the journal did not have.
  Instant retry_at_;
  /// Nobody says when space is freed from outside, so those who found none are woken to ask again.
  Instant wake_refused_at_ = never;
  std::uint64_t progress_ = 0;
  std::uint64_t commit_count_ = 0;
  std::uint64_t committed_size_ = 0;
  std::optional<Failure> failure_;
};

}  // namespace koine
