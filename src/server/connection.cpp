#include "server/connection.h"

#include <algorithm>

#include "base/log/log.h"
#include "server/roaming_door.h"

namespace koine {
namespace {

using namespace std::chrono_literals;

/// Input pauses when a client has left this much of its answers unread.
constexpr std::size_t unread_answers_size_max = 4 * mebibyte;
/// Input pauses when this much has come behind a request that is waiting.
constexpr std::size_t queued_input_size_max = mebibyte;
/// A full disk announces no progress when somebody else makes room on it.
constexpr Duration stall_retry_interval = 250ms;
/// What a client sent before it hung up is waited on for this long. Then what it held is freed.
constexpr Duration orphan_time = 5s;
constexpr Duration goodbye_time = 3s;
/// How long a closed connection may send nothing of its last output.
constexpr Duration last_output_time = 30s;
/// Closing a socket with unread input resets it, which can destroy an error still on its way.
constexpr Duration linger_time = 2s;
constexpr Duration trim_delay = 2s;

}  // namespace

Connection::Connection(std::unique_ptr<Stream> stream, const DoorKind& kind, Gate& gate,
                       DoorCommons& commons, const Now& now, Duration handshake_time,
                       std::function<void(Connection&)> on_event)
    : stream_(std::move(stream)),
      now_(now),
      handshake_time_(handshake_time),
      on_event_(std::move(on_event)),
      link_(fmt::format("{} client {}", kind.name, stream_->peer()), [this] { on_event_(*this); }),

      stage_deadline_(now.instant + handshake_time),
      last_received_(now.instant),
      last_sent_(now.instant) {
  link_.set_own_end(stream_->own_end());
  link_.set_door(kind.name);
  if (stream_->is_encrypted()) link_.mark_encrypted();
  if (commons.whereabouts != nullptr) {
    std::unique_ptr<RelayingDoor> door = open_roaming_door(kind, gate, link_, commons);
    relaying_door_ = door.get();
    door_ = std::move(door);
  } else {
    door_ = kind.open(gate, link_, commons);
  }
  log::debug("{} connected", link_.peer());
}

Connection::~Connection() { log::debug("{} disconnected", link_.peer()); }

void Connection::take_input(std::span<char> scratch) {
  if (stalled_) retry();
  if (readable_ && wants_input()) read(scratch);
  if (input_ended_ && !stalled_ && is_relayed()) relaying_door_->end_input();
  // While the broker is not listening, a client shows that it lives by taking its output.
  if (!wants_input() && writable_) last_received_ = now_.instant;
  follow_stage();
  keep_time();
}

void Connection::give_output() {
  link_.keep_time(now_.instant);
  link_.acknowledge_change();
  if (finished_) return;
  if (link_.take_eviction()) shut_down();
  if (door_ && link_.take_wake()) {
    door_->on_wake();
    stalled_ |= waiting_ && !input_.empty();
    if (stalled_) on_event_(*this);
  }
  follow_stage();
  write();
  if (!door_ && link_.unsent_size() == 0 && !std::exchange(output_ended_, true)) {
    stream_->end_output();
    stage_deadline_ = now_.instant + linger_time;
  }
  finished_ |= output_ended_ && input_ended_;
  if (!finished_) watch_socket();
}

void Connection::shut_down() {
  if (door_) door_->on_shutdown();
  link_.close();
  follow_stage();
}

void Connection::abandon(const Position& durable) {
  if (!link_.is_watching(durable)) return;
  drop("");
  link_.stop_watching(durable);
}

bool Connection::is_relayed() const {
  return door_ && relaying_door_ != nullptr && relaying_door_->is_relaying();
}

bool Connection::wants_input() const {
  return !input_ended_ && !stalled_ && (!door_ || unread_answers_size_ < unread_answers_size_max);
}

void Connection::retry() {
  last_fed_ = now_.instant;
  if (unread_answers_size_ < unread_answers_size_max) input_.consume(feed(input_.view()));
  const bool may_be_orphan = waiting_ || now_.instant >= last_consumed_ + orphan_time;
  if (stalled_ && may_be_orphan && stream_->has_hung_up()) {
    drop("it hung up while its request was waiting");
  }
}

void Connection::read(std::span<char> scratch) {
  // A short remainder is cheaper to move in front of the new bytes than they are to append to it.
  const bool in_scratch = input_.size() <= scratch.size() / 4;
  const std::size_t kept = in_scratch ? input_.view().copy(scratch.data(), scratch.size()) : 0;
  const Stream::Transfer transfer =
      stream_->read(in_scratch ? scratch.subspan(kept)
                               : std::span(input_.reserve(scratch.size()), scratch.size()));
  readable_ = false;
  if (transfer.ended) {
    input_ended_ = true;
    // The answers are still on their way from the other broker, which then closes.
    if (!is_relayed()) link_.close();
  }
  if (transfer.count == 0 || !door_) return;
  last_received_ = now_.instant;
  is_trimmed_ = false;
  if (in_scratch) {
    const ByteView input(scratch.data(), kept + transfer.count);
    input_.clear();
    input_.append(input.substr(feed(input)));
  } else {
    input_.extend(transfer.count);
    input_.consume(feed(input_.view()));
  }
}

std::size_t Connection::feed(ByteView input) {
  const std::size_t unsent = link_.unsent_size();
  const bool was_congested = link_.is_congested();
  const Door::Progress progress = door_->receive(input);
  unread_answers_size_ = was_congested ? unread_answers_size_ + (link_.unsent_size() - unsent) : 0;
  if (!stalled_ || progress.consumed > 0) last_consumed_ = now_.instant;
  waiting_ = progress.waiting;
  stalled_ =
      progress.stalled || (waiting_ && input.size() - progress.consumed >= queued_input_size_max);
  last_fed_ = now_.instant;
  return progress.consumed;
}

void Connection::follow_stage() {
  if (link_.stage() == stage_) return;
  stage_ = link_.stage();
  switch (stage_) {
    case Link::Stage::Handshake: stage_deadline_ = now_.instant + handshake_time_; break;
    case Link::Stage::Established: stage_deadline_ = never; break;
    case Link::Stage::ClosingSoon: stage_deadline_ = now_.instant + goodbye_time; break;
    case Link::Stage::Closed:
      door_.reset();
      stalled_ = false;
      input_ = Buffer();
      stage_deadline_ = now_.instant + last_output_time;
      break;
  }
}

Instant Connection::deadline() const {
  Instant first = std::min(stage_deadline_, link_.alarm());
  if (stalled_) first = std::min(first, last_fed_ + stall_retry_interval);
  if (!is_trimmed_) first = std::min(first, std::max(last_received_, last_sent_) + trim_delay);
  if (stage_ != Link::Stage::Established) return first;
  const Link::KeepAlive& keep_alive = link_.keep_alive();
  if (keep_alive.send_interval > 0s) first = std::min(first, last_sent_ + keep_alive.send_interval);
  if (keep_alive.silence_max > 0s) first = std::min(first, last_received_ + keep_alive.silence_max);
  return first;
}

void Connection::keep_time() {
  const Instant now = now_.instant;
  if (now >= stage_deadline_) {
    if (stage_ == Link::Stage::ClosingSoon) {
      link_.close();
    } else {
      drop(stage_ == Link::Stage::Handshake ? "its handshake took too long" : "");
    }
    return;
  }
  if (!is_trimmed_ && now >= std::max(last_received_, last_sent_) + trim_delay) {
    input_.trim(0);
    link_.trim();
    is_trimmed_ = true;
  }
  if (stage_ != Link::Stage::Established) return;
  const Link::KeepAlive& keep_alive = link_.keep_alive();
  if (keep_alive.silence_max > 0s && now >= last_received_ + keep_alive.silence_max) {
    drop("it missed its heartbeats");
  } else if (keep_alive.send_interval > 0s && now >= last_sent_ + keep_alive.send_interval) {
    if (link_.sendable().empty()) link_.send_ahead(keep_alive.beat);
    last_sent_ = now;
  }
}

void Connection::write() {
  const ByteView sendable = link_.sendable();
  has_held_output_ = sendable.size() < link_.unsent_size();
  if (sendable.empty() || !writable_ || output_ended_) return;
  const bool was_congested = link_.is_congested();
  const Stream::Transfer transfer = stream_->write(sendable);
  writable_ = transfer.count == sendable.size();
  // What the client sent before it went may still be read, unless reading waits on this output.
  output_ended_ = transfer.ended;
  if (transfer.count == 0) return;
  link_.mark_sent(transfer.count);
  last_sent_ = now_.instant;
  is_trimmed_ = false;
  if (!door_) stage_deadline_ = now_.instant + last_output_time;
  if (was_congested && !link_.is_congested()) {
    unread_answers_size_ = 0;
    if (stalled_) on_event_(*this);
  }
}

void Connection::watch_socket() {
  if (output_ended_ && door_ && !wants_input()) drop("");
  if (!writable_ && !output_ended_ && !std::exchange(awaiting_writable_, true)) {
    stream_->when_writable([this] {
      awaiting_writable_ = false;
      writable_ = true;
      on_event_(*this);
    });
  }
  if (!wants_input()) return;
  if (readable_) {
    on_event_(*this);
  } else if (!std::exchange(awaiting_readable_, true)) {
    stream_->when_readable([this] {
      awaiting_readable_ = false;
      readable_ = true;
      on_event_(*this);
    });
  }
}

void Connection::drop(std::string_view reason) {
  if (!reason.empty()) log::warning("dropping {}: {}", link_.peer(), reason);
  link_.close();
  follow_stage();
  finished_ = true;
}

}  // namespace koine
