#include "access/link.h"

#include <algorithm>

namespace koine {

void Link::send_ahead(ByteView frames) {
  output_.insert(sendable().size(), frames);
  for (Hold& hold : holds_) hold.offset += frames.size();
  notify();
}

void Link::establish(const KeepAlive& keep_alive) {
  keep_alive_ = keep_alive;
  stage_ = std::max(stage_, Stage::Established);
  notify();
}

void Link::close() {
  stage_ = Stage::Closed;
  notify();
}

void Link::close_soon() {
  stage_ = std::max(stage_, Stage::ClosingSoon);
  notify();
}

void Link::wake() {
  wake_wanted_ = true;
  notify();
}

void Link::wake_at(Instant when) {
  alarm_ = when;
  alarm_delay_.reset();
  notify();
}

void Link::wake_after(Duration delay) {
  wake_at(never);
  alarm_delay_ = delay;
}

void Link::keep_time(Instant now) {
  if (const auto delay = std::exchange(alarm_delay_, std::nullopt)) {
    alarm_ = *delay < never - now ? now + *delay : never;
  }
  if (now < alarm_) return;
  alarm_ = never;
  wake();
}

void Link::add_hold(Barrier barrier) {
  last_barrier_ = barrier;
  std::erase_if(holds_, [this](const Hold& hold) { return hold.barrier <= *durable_; });
  if (barrier > *durable_) holds_.push_back({sent_ + output_.size(), barrier});
}

ByteView Link::sendable() {
  for (const Hold& hold : holds_) {
    if (hold.barrier > *durable_) return output_.view().substr(0, hold.offset - sent_);
  }
  holds_.clear();
  return output_.view();
}

void Link::mark_sent(std::size_t count) {
  const bool was_congested = is_congested();
  output_.consume(count);
  output_.trim(4 * congestion_size);
  sent_ += count;
  if (was_congested && !is_congested() && on_drained_) on_drained_();
}

}  // namespace koine
