#include "core/reclaimer.h"

#include <algorithm>

#include "base/log/log.h"
#include "core/checkpoint.h"

namespace koine {
namespace {

using namespace std::chrono_literals;

/// A checkpoint follows this many segments of log, or this many times its own size if that is more.
constexpr std::size_t segments_per_checkpoint = 4;
constexpr std::size_t log_per_checkpoint_byte = 8;
/// Copying starts when the dead bytes of partly live segments exceed both the live ones and this.
constexpr std::size_t garbage_segments_tolerated = 8;
constexpr std::size_t segments_per_copy_max = 32;
constexpr std::size_t pages_swept_per_turn = 256;
constexpr Duration review_interval = 50ms;
constexpr Duration idle_time = 1s;
constexpr Duration pause_after_failure = 1s;

}  // namespace

Reclaimer::Reclaimer(Journal& journal, const Journal::Claim& claim, State& state,
                     Recorder& recorder, const Now& now)
    : journal_(journal),
      state_(state),
      recorder_(recorder),
      now_(now),
      segment_size_(journal.segment_size()),
      copy_forward_(journal, state, recorder),
      checkpoint_at_(claim.checkpoint),
      rescued_below_(journal.replay_floor() / segment_size_) {
  rescue_reserve();
}

void Reclaimer::advance() {
  rescue_reserve();
  advance_checkpoint();
  if (stopping_) return;
  state_.use().sweep(pages_swept_per_turn);
  copy_forward_.advance();
  if (now_.instant >= next_review_ && needs_review()) review_segments();
  release_doomed();
}

Instant Reclaimer::deadline() const {
  const Instant checkpoint = can_store() || can_take() ? checkpoint_not_before_ : never;
  if (stopping_) return checkpoint;
  if (state_.use().needs_sweep() || copy_forward_.has_work()) return now_.instant;
  if (std::ranges::any_of(doomed_, [this](const auto& it) { return can_release(it); })) {
    return now_.instant;
  }
  return std::min(checkpoint, needs_review() ? next_review_ : never);
}

bool Reclaimer::has_stopped() const {
  const bool has_just_failed = now_.instant < checkpoint_not_before_;
  return stopping_ && !storing_ && (has_just_failed || (!pending_ && !is_checkpoint_due()));
}

bool Reclaimer::is_checkpoint_due() const {
  const std::size_t log_size = recorder_.head() - checkpoint_at_;
  if (stopping_) return log_size > 0;
  return checkpoint_wanted_ || log_size >= std::max(segments_per_checkpoint * segment_size_,
                                                    log_per_checkpoint_byte * checkpoint_size_);
}

bool Reclaimer::can_store() const {
  return pending_ && !storing_ && recorder_.durable() >= pending_->at;
}

bool Reclaimer::can_take() const {
  return !pending_ && !storing_ && recorder_.is_empty() && is_checkpoint_due();
}

void Reclaimer::take(bool moves_floor) {
  pending_ = {recorder_.head(), take_checkpoint(state_), moves_floor};
  checkpoint_at_ = recorder_.head();
  checkpoint_wanted_ = false;
  checkpoint_size_ = 0;
  for (const auto& piece : pending_->pieces) checkpoint_size_ += piece->size();
}

void Reclaimer::advance_checkpoint() {
  if (pending_ && journal_.replay_floor() >= pending_->at) pending_.reset();
  if (now_.instant < checkpoint_not_before_) return;
  if (can_take()) take(false);
  // One that found no space may be smaller now, after a purge or a deletion.
  if (has_failed_ && can_store() && recorder_.is_empty() && pending_->at < recorder_.head()) {
    take(pending_->moves_floor);
  }
  if (!can_store()) return;
  storing_ = true;
  Pending checkpoint = pending_->moves_floor ? *pending_ : *std::exchange(pending_, std::nullopt);
  journal_.store_checkpoint(checkpoint.at, std::move(checkpoint.pieces),
                            [this](const Result<void>& stored) {
                              storing_ = false;
                              review_again_ = true;
                              next_review_ = {};
                              has_failed_ = !stored;
                              if (stored) return;
                              log::warning("{}", stored.error().message);
                              checkpoint_not_before_ = now_.instant + pause_after_failure;
                            });
}

/// Once a batch finds no room it stays open, and then no checkpoint can be taken and no new barrier
/// reached. So all that it takes to release the used part of the reserve is secured before that.
void Reclaimer::rescue_reserve() {
  const SegmentId head = recorder_.head() / segment_size_;
  if (head <= rescued_below_ || !recorder_.is_empty() ||
      journal_.room(Journal::Purpose::Bookkeeping) >= segment_size_) {
    return;
  }
  rescued_below_ = head;
  take(true);
  for (const SegmentId segment : journal_.segments()) {
    if (segment < head && state_.use().live_bytes(segment) == 0) {
      doomed_.try_emplace(segment, recorder_.barrier());
    }
  }
}

bool Reclaimer::needs_review() const {
  return review_again_ || reviewed_removals_ != state_.use().removals() ||
         reviewed_head_ != recorder_.head() ||
         reviewed_room_ != journal_.room(Journal::Purpose::Bookkeeping);
}

void Reclaimer::review_segments() {
  next_review_ = now_.instant + review_interval;
  review_again_ = false;
  reviewed_removals_ = state_.use().removals();
  reviewed_head_ = recorder_.head();
  reviewed_room_ = journal_.room(Journal::Purpose::Bookkeeping);
  const bool is_pressed = journal_.is_full();
  const SegmentId floor = journal_.replay_floor() / segment_size_;
  std::vector<std::pair<std::uint64_t, SegmentId>> sparse;
  std::uint64_t live = 0;
  std::uint64_t garbage = 0;
  for (const SegmentId segment : journal_.segments()) {
    if (segment >= floor) break;
    const std::uint64_t bytes =
        std::min<std::uint64_t>(state_.use().live_bytes(segment), segment_size_);
    if (bytes == 0) {
      doomed_.try_emplace(segment, recorder_.barrier());
      continue;
    }
    live += bytes;
    garbage += segment_size_ - bytes;
    if (bytes < segment_size_ / 2) sparse.emplace_back(bytes, segment);
  }
  const std::uint64_t tolerated =
      is_pressed ? 0 : std::max(live, garbage_segments_tolerated * segment_size_);
  if (garbage > tolerated && !sparse.empty()) {
    // A copy that finds no room changes nothing, and so is not tried again until something does.
    review_again_ = copy_forward_.is_running();
    if (!review_again_) start_copying(std::move(sparse));
  }
  review_unreplayed_segments(is_pressed);
}

/// Segments above the replay floor can go only after checkpoints have passed them. Those come by
/// themselves while the log grows, so this asks for them when it does not or cannot.
void Reclaimer::review_unreplayed_segments(bool is_pressed) {
  if (pending_ || storing_) return;
  for (SegmentId segment = journal_.replay_floor() / segment_size_;
       segment < recorder_.head() / segment_size_; ++segment) {
    if (state_.use().live_bytes(segment) >= segment_size_ / 2) continue;
    checkpoint_wanted_ = is_pressed || now_.instant >= recorder_.last_commit() + idle_time;
    review_again_ = true;
    return;
  }
}

void Reclaimer::start_copying(std::vector<std::pair<std::uint64_t, SegmentId>> sparse) {
  std::ranges::sort(sparse);
  std::vector<SegmentId> chosen;
  std::uint64_t total = 0;
  for (const auto& [bytes, segment] : sparse) {
    total += bytes;
    if (total > segment_size_ / 2 || chosen.size() == segments_per_copy_max) break;
    if (!chosen.empty() && total + segment_size_ > reviewed_room_) break;
    chosen.push_back(segment);
  }
  std::ranges::sort(chosen);
  copy_forward_.start(chosen);
}

bool Reclaimer::can_release(const Doomed::value_type& doomed) const {
  const auto [segment, barrier] = doomed;
  return segment < journal_.replay_floor() / segment_size_ && recorder_.durable() >= barrier;
}

void Reclaimer::release_doomed() {
  std::erase_if(doomed_, [this](const auto& doomed) {
    if (!can_release(doomed)) return false;
    state_.use().forget(doomed.first);
    journal_.release(doomed.first);
    return true;
  });
}

}  // namespace koine
