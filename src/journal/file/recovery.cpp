#include "journal/file/recovery.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/log/log.h"
#include "journal/file/log_scanner.h"

namespace koine {
namespace {

constexpr std::size_t progress_interval = 256 * mebibyte;

Failure missing(const Store& store, SegmentId segment) {
  return {fmt::format("{} is missing", store.disk().path_of(file_format::segment_name(segment)))};
}

Result<void> replay_checkpoint(const Store& store, const Journal::Replay& replay,
                               Recovered& recovered) {
  std::optional<StoredCheckpoint> newest;
  std::size_t newest_slot = 0;
  for (std::size_t slot = 0; slot < checkpoint_slots; ++slot) {
    std::optional<StoredCheckpoint> checkpoint = load_checkpoint(store, slot);
    if (!checkpoint) continue;
    recovered.checkpoints[slot] = checkpoint->at;
    if (newest && newest->at >= checkpoint->at) continue;
    newest = std::move(checkpoint);
    newest_slot = slot;
  }
  if (!newest) return {};
  recovered.checkpoint_size = newest->records.size();
  recovered.last_epoch = newest->epoch;
  recovered.last_frame = recovered.log_end = block_floor(newest->at);
  if (const Result<void> replayed = replay(newest->records); !replayed) {
    return Failure{fmt::format("{}: {}",
                               store.disk().path_of(file_format::checkpoint_name(newest_slot)),
                               replayed.error().message)};
  }
  return {};
}

Result<void> replay_log(const Store& store, const Journal::Replay& replay, Recovered& recovered) {
  const Position start = recovered.log_end;
  SegmentId end_segment = store.segment_of(start);
  while (recovered.segments.contains(end_segment)) ++end_segment;
  if (recovered.segments.upper_bound(end_segment) != recovered.segments.end()) {
    return missing(store, end_segment);
  }
  LogScanner scanner(store, start, store.start_of(end_segment));
  for (auto step = scanner.next(); step.kind != LogScanner::Step::Kind::End;
       step = scanner.next()) {
    if (step.kind == LogScanner::Step::Kind::Damage) {
      return Failure{fmt::format("the journal is damaged in {}", store.describe(step.at))};
    }
    if (step.kind == LogScanner::Step::Kind::CutOff) return missing(store, end_segment);
    if (step.kind == LogScanner::Step::Kind::Unread) {
      return Failure{fmt::format("cannot read the journal from {}: {}", store.describe(step.at),
                                 step.error.message())};
    }
    if (const Result<void> replayed = replay(step.records); !replayed) {
      return Failure{fmt::format("{}: {}", store.describe(step.at), replayed.error().message)};
    }
    recovered.last_epoch = step.epoch;
    recovered.last_frame = step.at;
    recovered.log_end = step.next;
    if ((step.next - start) / progress_interval != (step.at - start) / progress_interval) {
      log::info("replayed {} of at most {} MiB in {}", (step.next - start) / mebibyte,
                (store.start_of(end_segment) - start) / mebibyte, store.disk().path_of(""));
    }
  }
  const Position last_byte = std::max<Position>(recovered.log_end, 1) - 1;
  if (store.segment_of(last_byte) + Store::guard_segments >= end_segment) {
    return missing(store, end_segment);
  }
  return {};
}

}  // namespace

Result<Recovered> recover(const Store& store, const Journal::Replay& replay) {
  auto segments = store.verified_segments();
  KOINE_TRY(segments);
  Recovered recovered{.segments = std::move(*segments)};
  KOINE_TRY(replay_checkpoint(store, replay, recovered));
  KOINE_TRY(replay_log(store, replay, recovered));
  return recovered;
}

}  // namespace koine
