#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "base/result.h"

namespace koine {

/// A place in a journal. Positions only rise, and are never reused once durable.
using Position = std::uint64_t;
/// Segment `n` is the positions from `n * segment_size()` up to the next segment.
using SegmentId = std::uint64_t;
/// Rises with each owner of a journal.
using Epoch = std::uint32_t;

struct Extent {
  Position position = 0;
  std::uint32_t size = 0;

  [[nodiscard]] Position end() const { return position + size; }
};

/// What becomes durable together or not at all.
struct Batch {
  /// Read back by position: the first byte is at the position where the batch was appended.
  /// Damage to them is for the reader to detect.
  Buffer payloads;
  /// Given back, verified, by replay.
  Buffer records;

  [[nodiscard]] std::size_t size() const { return payloads.size() + records.size(); }
};

/// The bytes of a checkpoint, in pieces that its writer may share with live state.
using CheckpointPieces = std::vector<std::shared_ptr<const std::string>>;

struct Read {
  /// Durable and in rising order.
  std::vector<Extent> extents;
  /// The extents' bytes, back to back. What is lost for good reads as zeros.
  Buffer bytes;
  /// Set when nothing was read for a reason that may pass.
  std::optional<Failure> failure;

  /// Of all the extents.
  [[nodiscard]] std::size_t size() const {
    std::size_t total = 0;
    for (const Extent& extent : extents) total += extent.size;
    return total;
  }
};

/// The append-only store of one virtual host. It never knows what a record means.
/// Called on the loop thread only, where its callbacks run too.
class Journal {
 public:
  struct Claim {
    Epoch epoch = 0;
    /// Where the next batch goes.
    Position head = 0;
    /// Where the checkpoint that was replayed had been taken.
    Position checkpoint = 0;
  };

  struct Outcome {
    enum class Kind : std::uint8_t { Durable, Fenced, Unknown };
    Kind kind = Kind::Durable;
    std::string reason;
  };

  /// Messages may not use the last of the space, so that a full journal can still be drained.
  enum class Purpose : std::uint8_t { Messages, Bookkeeping };
  enum class Room : std::uint8_t { Reserved, Coming, Full };

  using Replay = std::function<Result<void>(ByteView records)>;

  virtual ~Journal() = default;

  /// Fences every earlier owner. Replays the newest good checkpoint and then the records of each
  /// later batch. Blocks; all that it replayed is durable when it returns. Call it first, and once.
  virtual Result<Claim> claim(const Replay& replay) = 0;

  /// Whether the next batch may be `size` bytes. If not, the journal goes looking for the space.
  virtual Room reserve(std::size_t size, Purpose purpose) = 0;

  /// Whether the last search for space found none.
  [[nodiscard]] virtual bool is_full() const = 0;
  /// The largest batch that `reserve` would allow now.
  [[nodiscard]] virtual std::size_t room(Purpose purpose) const = 0;

  /// Starts to write `batch` and returns the new head. After any outcome but `Durable` the journal
  /// must not be used again.
  /// Requires: `at` is the head, the size is reserved, no other append is unfinished, and `batch`
  /// stays unchanged until `done`.
  virtual Position append(Epoch epoch, Position at, const Batch& batch,
                          std::function<void(Outcome)> done) = 0;

  /// Requires: `read` stays untouched until `done`.
  virtual void read(Read& read, std::function<void()> done) = 0;
  /// Blocks. For callers that cannot be suspended.
  virtual void read_now(Read& read) = 0;

  /// Stores records that replace those of every batch before `at`.
  /// Requires: `at` was a head, all before it is durable, and no other checkpoint is unfinished.
  virtual void store_checkpoint(Position at, CheckpointPieces pieces,
                                std::function<void(Result<void>)> done) = 0;

  /// Recovery may need every batch from here on.
  [[nodiscard]] virtual Position replay_floor() const = 0;
  [[nodiscard]] virtual std::size_t segment_size() const = 0;
  /// The segments that have not been released.
  [[nodiscard]] virtual const std::set<SegmentId>& segments() const = 0;
  /// Names a segment for an operator.
  [[nodiscard]] virtual std::string describe(SegmentId segment) const = 0;

  /// Requires: the segment lies wholly below `replay_floor()`, and the records that ended the need
  /// for its payloads are durable.
  virtual void release(SegmentId segment) = 0;

  /// `listener` runs when room that was `Coming` or `Full` may have arrived.
  virtual void on_room(std::function<void()> listener) = 0;
};

}  // namespace koine
