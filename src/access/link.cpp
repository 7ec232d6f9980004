#include "access/link.h"

#include <algorithm>

namespace koine {

void Link::send_ahead(ByteView frames) {
  if (discard_from_) return;
  Buffer wrapped;
  if (wrap_ != nullptr) {
    wrapped.append(frames);
    wrap_(wrapped, 0);
    frames = wrapped.view();
  }
  output_.insert(sendable().size(), frames);
  for (Hold& hold : holds_) hold.offset += frames.size();
  notify();
}

void Link::establish(const KeepAlive& keep_alive) {
  keep_alive_ = keep_alive;
  stage_ = std::max(stage_, Stage::Established);
  notify();
}

void Link::restart_handshake() {
  if (stage_ == Stage::Established) stage_ = Stage::Handshake;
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
  end_message();
  last_barrier_ = barrier;
  std::erase_if(holds_, [this](const Hold& hold) { return hold.barrier <= *durable_; });
  if (barrier > *durable_) holds_.push_back({sent_ + output_.size(), barrier});
}

void Link::begin_message() {
  end_message();
  message_start_ = output_.size();
}

void Link::end_message() {
  const std::optional<std::size_t> start = std::exchange(message_start_, std::nullopt);
  if (start && *start < output_.size()) wrap_(output_, *start);
}

void Link::log_end(std::string_view reason, log::Level level) const {
  if (!diversion_) log::write(level, "closing {}: {}", fmt::make_format_args(peer_, reason));
}

void Link::arrive() {
  has_arrived_ = true;
  if (!diversion_) discard_unwanted();
}

void Link::divert(std::string_view host) {
  if (diversion_) return;
  diversion_ = host;
  end_message();
  if (!discard_from_) mute();
}

void Link::stand_in(std::string peer, bool is_encrypted, unsigned hop_count) {
  peer_ = std::move(peer);
  is_encrypted_ = is_encrypted;
  hop_count_ = hop_count;
  mute();
}

void Link::end_diversion() {
  discard_unwanted();
  diversion_.reset();
  wrap_ = nullptr;
  keep_alive_ = {};
  stage_ = Stage::Established;
  wake_at(never);
}

void Link::discard_unwanted() {
  if (!discard_from_) return;
  end_message();
  output_.truncate(*std::exchange(discard_from_, std::nullopt) - sent_);
  for (Hold& hold : holds_) hold.offset = std::min(hold.offset, sent_ + output_.size());
}

ByteView Link::sendable() {
  end_message();
  if (discard_from_) [[unlikely]] {
    const std::uint64_t from = *discard_from_;
    discard_unwanted();
    discard_from_ = from;
  }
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
