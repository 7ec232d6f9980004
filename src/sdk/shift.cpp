#include "sdk/shift.h"

#include <limits>

namespace koine::sdk {

void Shift::stop() {
  const std::scoped_lock lock(mutex_);
  ++stop_count_;
  changed_.notify_all();
}

void Shift::fail(std::string error) {
  const std::scoped_lock lock(mutex_);
  if (!error_) error_ = std::move(error);
  if (stop_count_ == 0) ++stop_count_;
  changed_.notify_all();
}

bool Shift::pause(Millis duration) {
  std::unique_lock lock(mutex_);
  return !changed_.wait_for(lock, duration, [this] { return stop_count_ > 0; });
}

bool Shift::begin_receive() {
  const std::scoped_lock lock(mutex_);
  if (stop_count_ > 0 || reserved_count_ == until_.deliveries) return false;
  ++reserved_count_;
  return true;
}

void Shift::end_receive(bool has_delivery, bool is_connected) {
  const std::scoped_lock lock(mutex_);
  if (has_delivery) {
    ++taken_count_;
    ++running_count_;
  } else {
    --reserved_count_;
  }
  if (until_.idle == Millis::zero()) return;
  if (running_count_ > 0 || !is_connected)
    last_busy_ = instant_now();
  else if (instant_now() - last_busy_ >= until_.idle && stop_count_ == 0)
    ++stop_count_;
}

void Shift::end_delivery() {
  const std::scoped_lock lock(mutex_);
  --running_count_;
  last_busy_ = instant_now();
}

std::size_t Shift::remaining() const {
  if (!until_.deliveries) return std::numeric_limits<std::size_t>::max();
  const std::scoped_lock lock(mutex_);
  return *until_.deliveries - reserved_count_;
}

void Shift::leave() {
  const std::scoped_lock lock(mutex_);
  --working_count_;
  changed_.notify_all();
}

bool Shift::wait_for_end(Millis duration) {
  std::unique_lock lock(mutex_);
  if (working_count_ > 0) changed_.wait_for(lock, duration);
  return working_count_ == 0;
}

std::size_t Shift::taken_count() const {
  const std::scoped_lock lock(mutex_);
  return taken_count_;
}

std::optional<std::string> Shift::error() const {
  const std::scoped_lock lock(mutex_);
  return error_;
}

}  // namespace koine::sdk
