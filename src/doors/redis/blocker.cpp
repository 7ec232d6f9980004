#include "doors/redis/blocker.h"

#include "doors/redis/dispatch.h"
#include "doors/redis/session.h"

namespace koine::redis {

void Blocker::await_key(ByteView name) {
  key_waits_.emplace_back(session_.hub->key_waits, KeyWaits::Key(session_.space, name), *this);
}

Answer<void> Blocker::await_list(ByteView name, ListEnd end) {
  auto wait = session_.lists->wait({session_.space, name}, end, *this);
  KOINE_TRY(wait);
  list_waits_.push_back(std::move(*wait));
  return {};
}

void Blocker::block(const Command& command, Arguments request, Millis timeout) {
  is_in_line_ = true;
  if (is_blocked()) return;
  command_ = &command;
  request_ = SavedRequest(request);
  has_deadline_ = timeout > Millis(0) && timeout < std::chrono::years(100);
  if (has_deadline_) session_.link.wake_after(timeout);
}

void Blocker::reset() {
  leave_lines();
  command_ = nullptr;
  request_ = {};
  if (std::exchange(has_deadline_, false)) session_.link.wake_at(never);
}

void Blocker::retry() {
  if (run_again(session_, *command_, request_.arguments())) finish();
}

void Blocker::on_wake() {
  if (is_blocked() && has_lost_a_queue_) {
    leave_lines();
    retry();
  }
  if (has_deadline_ && session_.link.alarm() == never) give_up();
}

void Blocker::give_up(std::string_view error) {
  resp::Reply reply(session_.replies, session_.protocol);
  error.empty() ? reply.null_array() : reply.error(error);
  finish();
}

void Blocker::on_cancelled() {
  has_lost_a_queue_ = true;
  session_.link.wake();
}

void Blocker::leave_lines() {
  key_waits_.clear();
  list_waits_.clear();
  is_in_line_ = false;
  has_lost_a_queue_ = false;
}

void Blocker::finish() {
  reset();
  session_.flush();
  // For the requests that came behind it.
  session_.link.wake();
}

}  // namespace koine::redis
