#include "core/horizons.h"

#include <algorithm>

namespace koine {
namespace {

using namespace std::chrono_literals;

constexpr Offset stride_min = 64;
/// Half of this takes the fastest consumer longer than a sync, so it never waits for one.
constexpr Offset stride_max = 16'384;
constexpr Duration quiet_time = 50ms;
constexpr std::size_t idle_table_size_max = 4096;

}  // namespace

void Horizons::inherit(Lane& lane) {
  HorizonState& state = lane.horizon_state;
  state.inherited = state.delivered_end = std::min(lane.horizon, lane.partition->index.end());
  close(lane);
}

Barrier Horizons::cover(Lane& lane, Offset offset) {
  HorizonState& state = lane.horizon_state;
  state.last_delivery = now_.instant;
  if (offset >= state.delivered_end) {
    state.delivered_end = offset + 1;
    if (offset + (state.stride / 2) >= lane.horizon) {
      state.stride = std::clamp(2 * state.stride, stride_min, stride_max);
      state.previous = lane.horizon;
      recorder_.record(record::HorizonMoved{lane.id, offset + state.stride});
      state.previous_barrier = std::exchange(state.barrier, recorder_.barrier());
      recorder_.demand(state.barrier);
      if (!is_listed<WithOpenHorizon>(lane)) open_.push_back(lane);
    }
  }
  return offset < state.previous ? state.previous_barrier : state.barrier;
}

void Horizons::close_quiet() {
  if (now_.instant < deadline()) return;
  next_check_ = now_.instant + quiet_time;
  for (auto next = open_.begin(); next != open_.end();) {
    Lane& lane = *next++;
    if (lane.horizon_state.last_delivery + quiet_time <= now_.instant) close(lane);
  }
}

void Horizons::close_all() {
  while (!open_.empty()) close(open_.front());
}

void Horizons::close(Lane& lane) {
  HorizonState& state = lane.horizon_state;
  unlist<WithOpenHorizon>(lane);
  state.stride = 0;
  if (lane.horizon != state.delivered_end) {
    recorder_.record(record::HorizonMoved{lane.id, state.delivered_end});
  }
  if (lane.taken.empty() && lane.taken.bucket_count() > idle_table_size_max) lane.taken.rehash(0);
}

}  // namespace koine
