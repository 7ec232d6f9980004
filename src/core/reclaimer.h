#pragma once

#include <map>

#include "core/copy_forward.h"

namespace koine {

/// Keeps restarts short and the journal small: takes checkpoints, releases dead segments, and has
/// the stragglers of nearly dead ones copied forward.
class Reclaimer {
 public:
  Reclaimer(Journal& journal, const Journal::Claim& claim, State& state, Recorder& recorder,
            const Now& now);

  /// Call it right after `Recorder::commit`: a checkpoint can only be taken between batches.
  void advance();
  [[nodiscard]] Instant deadline() const;

  /// Asks for one last checkpoint, and for no other work.
  void stop() { stopping_ = true; }
  [[nodiscard]] bool has_stopped() const;

 private:
  struct Pending {
    Position at = 0;
    CheckpointPieces pieces;
    /// It is stored again and again, until the replay floor has reached it.
    bool moves_floor = false;
  };

  /// Dead segments, each with the barrier of the records that killed it.
  using Doomed = std::map<SegmentId, Barrier>;

  [[nodiscard]] bool is_checkpoint_due() const;
  [[nodiscard]] bool can_store() const;
  [[nodiscard]] bool can_take() const;
  void take(bool moves_floor);
  void advance_checkpoint();
  void rescue_reserve();
  /// Whether anything has changed since the last review.
  [[nodiscard]] bool needs_review() const;
  void review_segments();
  void review_unreplayed_segments(bool is_pressed);
  void start_copying(std::vector<std::pair<std::uint64_t, SegmentId>> sparse);
  [[nodiscard]] bool can_release(const Doomed::value_type& doomed) const;
  void release_doomed();

  Journal& journal_;
  State& state_;
  Recorder& recorder_;
  const Now& now_;
  const std::size_t segment_size_;
  CopyForward copy_forward_;

  Position checkpoint_at_;
  std::size_t checkpoint_size_ = 0;
  /// Taken, and waiting for the log to be durable up to its position.
  std::optional<Pending> pending_;
  bool storing_ = false;
  bool has_failed_ = false;
  bool checkpoint_wanted_ = false;
  Instant checkpoint_not_before_;
  SegmentId rescued_below_;

  Doomed doomed_;
  Instant next_review_;
  bool review_again_ = true;
  std::uint64_t reviewed_removals_ = 0;
  Position reviewed_head_ = 0;
  std::size_t reviewed_room_ = 0;
  bool stopping_ = false;
};

}  // namespace koine
