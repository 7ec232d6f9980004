#include "journal/file/segment_supply.h"

#include <algorithm>

#include "base/log/log.h"

namespace koine {
namespace {

/// Two segments of bookkeeping are enough to go on for ever: one is released as the other fills.
constexpr SegmentId bookkeeping_segments = 2;
constexpr SegmentId ahead_of_messages = Store::guard_segments + bookkeeping_segments;
constexpr SegmentId ahead_min = ahead_of_messages + 2;
constexpr SegmentId ahead_max = ahead_min + 4;
/// The part of a segment that only a start-up may use.
constexpr std::size_t start_up_share = 8;

}  // namespace

SegmentSupply::SegmentSupply(const Store& store, Worker& worker, std::set<SegmentId> segments)
    : store_(store),
      worker_(worker),
      segments_(std::move(segments)),
      next_(*segments_.rbegin() + 1) {}

Journal::Room SegmentSupply::reserve(Position end, Journal::Purpose purpose) {
  wanted_ = std::max(wanted_, end);
  if (end <= limit(purpose)) {
    if (!full_ && wanted_ + store_.start_of(ahead_min) > store_.start_of(next_)) continue_work();
    return Journal::Room::Reserved;
  }
  continue_work();
  return full_ ? Journal::Room::Full : Journal::Room::Coming;
}

Position SegmentSupply::limit(Journal::Purpose purpose) const {
  const std::size_t size = store_.segment_size();
  const std::size_t margin = purpose == Journal::Purpose::Messages
                                 ? ahead_of_messages * size
                                 : (Store::guard_segments * size) + (size / start_up_share);
  return std::max(store_.start_of(next_), margin) - margin;
}

Result<void> SegmentSupply::reserve_now(Position end) {
  while (end + (Store::guard_segments * store_.segment_size()) > store_.start_of(next_)) {
    KOINE_TRY(store_.prepare_segment(next_, std::nullopt));
    add_next();
  }
  return {};
}

void SegmentSupply::release(SegmentId segment) {
  KOINE_CHECK(segments_.erase(segment) == 1);
  released_.push_back(segment);
  continue_work();
}

void SegmentSupply::continue_work() {
  if (working_) return;
  const SegmentId wanted = store_.segment_of(wanted_) + 1;
  if (released_.empty()) {
    if (next_ < wanted + ahead_min) prepare_next(std::nullopt);
    return;
  }
  const SegmentId released = released_.front();
  released_.pop_front();
  if (next_ < wanted + ahead_max) {
    prepare_next(released);
    return;
  }
  working_ = true;
  worker_.submit(
      [store = store_, name = file_format::segment_name(released)] {
        if (const Io<void> removed = store.disk().remove(name); !removed) {
          log::warning("{}", store.disk().failure("remove", name, removed.error()).message);
        }
      },
      [this] {
        working_ = false;
        continue_work();
      });
}

void SegmentSupply::prepare_next(std::optional<SegmentId> recycled) {
  working_ = true;
  auto prepared = std::make_shared<Result<void>>();
  worker_.submit([store = store_, segment = next_, recycled,
                  prepared] { *prepared = store.prepare_segment(segment, recycled); },
                 [this, prepared] {
                   working_ = false;
                   const bool was_full = std::exchange(full_, !*prepared);
                   if (!full_) add_next();
                   if (full_ && !was_full) log::warning("{}", prepared->error().message);
                   // A failure is tried again when somebody next asks for room, not at once.
                   if (!full_ || !released_.empty()) continue_work();
                   if (!full_ || !was_full) on_room_();
                 });
}

void SegmentSupply::add_next() { segments_.insert(next_++); }

}  // namespace koine
