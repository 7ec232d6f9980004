#pragma once

#include "access/host_handle.h"
#include "core/log_reading.h"

namespace koine {

/// A queue as partitions of offsets, which are written in batches and read without being taken.
/// It stands for one request: no other call on the host may delete the queue while it lives.
class LogHandle {
 public:
  /// Each right allows the calls that are listed under it. No right at all stands for any one.
  static Answer<LogHandle> open(HostHandle& handle, std::string_view queue,
                                std::optional<Right> right);
  /// A durable queue that keeps its messages for later readers. Gives the right to configure it.
  static Answer<LogHandle> create(HostHandle& handle, std::string_view queue,
                                  std::uint32_t partitions, const Keeping& keeping);

  [[nodiscard]] Id id() const { return queue_->id; }
  [[nodiscard]] const QueueSpec& spec() const { return queue_->spec; }
  [[nodiscard]] const std::optional<Keeping>& keeping() const { return queue_->keeping; }
  [[nodiscard]] const Notes& notes() const { return queue_->notes; }
  [[nodiscard]] std::optional<std::string_view> note(std::string_view name) const;
  /// Keeps something of the door's own, which the client does not choose the name of.
  Answer<void> set_note(std::string_view name, std::optional<std::string_view> value);
  /// Whether the host has used half its room for notes. The rest is for those that must be written.
  [[nodiscard]] bool are_notes_crowded() const;
  /// Comes before the calls of a request that change settings or notes, which never wait.
  Answer<void> admit_change() const;
  /// Holds later output until all that is known of the queue is durable.
  void hold() { handle_->hold_for(*queue_); }

  // A `partition` below must be one that the queue has.
  /// From its first retained offset to its end. Holds later output until that end is durable.
  Run extent(std::uint32_t partition);
  /// Its last retained offset.
  [[nodiscard]] std::optional<Offset> last(std::uint32_t partition) const;
  /// The size of the bodies that it retains.
  [[nodiscard]] std::uint64_t body_bytes(std::uint32_t partition);
  [[nodiscard]] std::uint64_t delayed_count() const { return queue_->tickets.size(); }

  // Write.
  /// What appending a message costs besides its bytes, counted in bytes. Each group adds to it.
  [[nodiscard]] std::size_t effort_per_message() const {
    return 256 + (32 * queue_->groups.size());
  }
  /// A batch is appended in one turn, so one of more messages than this is refused.
  [[nodiscard]] std::size_t batch_count_max() const {
    return std::max<std::size_t>(128 * mebibyte / effort_per_message(), 1);
  }
  /// Makes room for so many messages at once, or fails with `LimitReached` if the queue is full.
  /// `other_size` is that of their heads and keys.
  Answer<void> admit(std::uint64_t count, std::size_t body_size, std::size_t other_size);
  /// Whether `violation_of` can find anything.
  [[nodiscard]] bool has_schema() const { return queue_->handling().schema != nullptr; }
  /// Why the queue's schema refuses a message. Empty if it does not.
  std::string_view violation_of(Format format, ByteView head, ByteView body);
  /// Requires: it was admitted, has no violation, and has no `is_promised` identity. If no group
  /// wanted it, it takes no offset, and the receipt has the one that the next will take.
  PublishReceipt append(Format format, ByteView head, ByteView body, PublishOptions options);
  /// The tag of the message that the queue took with this identity, if it remembers one.
  std::optional<std::uint64_t> recall(const std::array<char, 16>& identity);

  // Read.
  /// See `read_log`.
  LogRead read(std::uint32_t partition, Offset& from, const LogVisitor& visit);
  void watch(std::uint32_t partition, Watcher& watcher);
  /// Tells operators that the client has been sent what was read.
  void note_fetched(std::uint32_t partition, Run run);
  /// No message below this arrived at `time` or later.
  [[nodiscard]] Offset offset_near(std::uint32_t partition, WallTime time) const;

  // Configure. The first two require that the queue is not of kind `Log`.
  void set_keeping(const Keeping& keeping);
  /// Every group gives up the messages below `before`.
  void drop(std::uint32_t partition, Offset before);
  /// Comes instead of `admit_change` before `grow_to`.
  Answer<void> admit_growth(std::uint32_t count) const;
  /// Requires: `count` is at most `partitions_max`.
  void grow_to(std::uint32_t count);

 private:
  LogHandle(HostHandle& handle, Queue& queue, std::optional<Right> right)
      : handle_(&handle), queue_(&queue), right_(right) {}

  [[nodiscard]] Host& host_with(Right right) const;

  HostHandle* handle_;
  Queue* queue_;
  std::optional<Right> right_;
};

/// What a key of any bytes becomes as an ordering key, which is short text. `spare` may hold it.
[[nodiscard]] std::string_view ordering_key_for(ByteView key, std::string& spare);

}  // namespace koine
