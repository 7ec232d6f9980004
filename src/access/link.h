#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "base/endpoint.h"
#include "base/log/log.h"
#include "base/time.h"
#include "core/types.h"

namespace koine {

/// A door's end of one connection, without the socket. Output leaves in the order it was written,
/// each part once the barriers placed before it have been reached.
class Link {
 public:
  /// Deliveries pause while more than this is unsent, so a client that stops reading costs this
  /// much and one message.
  static constexpr std::size_t congestion_size = 512 * kibibyte;

  struct KeepAlive {
    /// `beat` is sent after this long with nothing sent. 0 is never.
    Duration send_interval{};
    ByteView beat;
    /// The connection is dropped after this long with nothing received. 0 is never.
    Duration silence_max{};
  };

  /// `on_change` runs when there is something new for the link's owner to do.
  Link(std::string peer, std::function<void()> on_change)
      : peer_(std::move(peer)), on_change_(std::move(on_change)) {}

  // For the door.

  /// The client's address, for the log.
  [[nodiscard]] const std::string& peer() const { return peer_; }
  /// The listener's name, and the client's address alone.
  [[nodiscard]] std::string_view door() const { return door_; }
  [[nodiscard]] std::string_view address() const {
    return std::string_view(peer_).substr(peer_.rfind(' ') + 1);
  }
  /// The broker's address that the client connected to.
  [[nodiscard]] const Endpoint& own_end() const { return own_end_; }
  /// Where to append whole frames.
  Buffer& out() {
    notify();
    if (wrap_ != nullptr) [[unlikely]]
      begin_message();
    return output_;
  }
  /// From now on, what is appended after each call of `out` is one message of a protocol beneath
  /// the door's, which `wrap` frames.
  void wrap_output(void (*wrap)(Buffer& out, std::size_t start)) { wrap_ = wrap; }
  [[nodiscard]] bool is_wrapped() const { return wrap_ != nullptr; }
  /// For that lower protocol's own frames.
  Buffer& unwrapped_out() {
    notify();
    end_message();
    return output_;
  }
  /// Sends whole frames ahead of any output that is held.
  void send_ahead(ByteView frames);
  [[nodiscard]] bool is_congested() const { return output_.size() >= congestion_size; }

  /// Whether it came past the connection limit, and is here only to be told so.
  [[nodiscard]] bool is_surplus() const { return is_surplus_; }

  /// Whether it came over TLS.
  [[nodiscard]] bool is_encrypted() const { return is_encrypted_; }

  /// Ends the handshake and its time limit. Requires: `beat` is static.
  void establish(const KeepAlive& keep_alive);
  /// Undoes that, for a connection that goes on in another protocol.
  void restart_handshake();
  /// Stops input, destroys the door, and closes the socket once the output has left.
  void close();
  /// Closes as `close` does if the door has not done so shortly: it is waiting for a goodbye.
  void close_soon();
  /// Asks for `Door::on_wake`, for work that may not be done inside a delivery. A stalled door also
  /// gets the next turn.
  void wake();
  /// Does `wake` at that time. A link has one alarm: each call replaces it, and `never` clears it.
  void wake_at(Instant when);
  /// `wake_at`, counted from this turn.
  void wake_after(Duration delay);
  /// False once the alarm has rung, which tells its `on_wake` from any other.
  [[nodiscard]] bool has_alarm() const { return alarm_ != never || alarm_delay_.has_value(); }

  /// Logs why the door is closing the connection, unless that is only to divert it.
  void log_end(std::string_view reason, log::Level level = log::Level::Info) const;

  // A connection whose host is on another broker is diverted: all its input so far is replayed
  // there, to a door whose output is discarded up to the same point.

  /// How many brokers have passed it on.
  [[nodiscard]] unsigned hop_count() const { return hop_count_; }
  /// For a protocol whose requests stand alone: a replay starts at this offset of the input in
  /// hand.
  void replay_from(std::size_t offset) { replay_start_ = offset; }
  /// The door has come to the point where it has a host, or needs none.
  void arrive();
  /// The door has come to that point, and the host is elsewhere. What it writes from now on is
  /// discarded.
  void divert(std::string_view host);

  // For the host handle.

  /// Requires: `durable` outlives the link, and no output is held for another host.
  void watch(const Position& durable) {
    if (std::exchange(durable_, &durable) == &durable) return;
    holds_.clear();
    last_barrier_ = 0;
  }
  /// Holds all later output until `barrier` is reached.
  void hold(Barrier barrier) {
    if (barrier > last_barrier_) add_hold(barrier);
  }
  /// Whether a barrier that was placed has yet to be reached.
  [[nodiscard]] bool is_held() const { return last_barrier_ > 0 && last_barrier_ > *durable_; }
  /// An operator wants the connection ended, as if the broker were stopping.
  void evict() {
    is_evicted_ = true;
    notify();
  }
  /// `listener` runs when the link stops being congested.
  void on_drained(std::function<void()> listener) { on_drained_ = std::move(listener); }

  // For the link's owner.

  enum class Stage : std::uint8_t { Handshake, Established, ClosingSoon, Closed };

  void set_own_end(Endpoint end) { own_end_ = std::move(end); }
  /// The host that `durable` belongs to has been deleted, so nothing waits for it any more.
  void stop_watching(const Position& durable) {
    if (durable_ != &durable) return;
    durable_ = nullptr;
    holds_.clear();
    last_barrier_ = 0;
    notify();
  }
  void mark_surplus() { is_surplus_ = true; }
  /// It stands for a client of another broker, which has sent that client all before `arrive`.
  void stand_in(std::string peer, bool is_encrypted, unsigned hop_count);
  [[nodiscard]] std::optional<std::size_t> take_replay_start() {
    return std::exchange(replay_start_, std::nullopt);
  }
  [[nodiscard]] bool take_arrival() { return std::exchange(has_arrived_, false); }
  [[nodiscard]] const std::optional<std::string>& diversion() const { return diversion_; }
  /// Undoes all that the door did after `divert`. Requires: the door has been destroyed.
  void end_diversion();
  /// Discards what is written from now on, until `arrive`.
  void mute() { discard_from_ = sent_ + output_.size(); }
  [[nodiscard]] bool is_watching(const Position& durable) const { return durable_ == &durable; }
  /// Requires: `name` is static.
  void set_door(std::string_view name) { door_ = name; }
  [[nodiscard]] bool take_eviction() { return std::exchange(is_evicted_, false); }
  void mark_encrypted() { is_encrypted_ = true; }
  [[nodiscard]] ByteView sendable();
  void mark_sent(std::size_t count);
  [[nodiscard]] std::size_t unsent_size() const { return output_.size(); }
  [[nodiscard]] Stage stage() const { return stage_; }
  [[nodiscard]] const KeepAlive& keep_alive() const { return keep_alive_; }
  [[nodiscard]] bool take_wake() { return std::exchange(wake_wanted_, false); }
  /// Starts the delay of a `wake_after`, and rings the alarm if it is due.
  void keep_time(Instant now);
  [[nodiscard]] Instant alarm() const { return alarm_; }
  /// The next change runs `on_change` again.
  void acknowledge_change() { has_changed_ = false; }
  /// Gives back the memory of an empty buffer.
  void trim() { output_.trim(0); }

 private:
  struct Hold {
    /// Counted from the first byte that was ever written.
    std::uint64_t offset = 0;
    Barrier barrier = 0;
  };

  void notify() {
    if (!std::exchange(has_changed_, true)) on_change_();
  }
  void add_hold(Barrier barrier);
  void begin_message();
  void end_message();
  void discard_unwanted();

  std::string peer_;
  std::string_view door_;
  Endpoint own_end_;
  std::function<void()> on_change_;
  std::function<void()> on_drained_;
  Buffer output_;
  void (*wrap_)(Buffer&, std::size_t) = nullptr;
  /// Where the message that is not wrapped yet starts in the output.
  std::optional<std::size_t> message_start_;
  std::uint64_t sent_ = 0;
  /// Few: only two batches are ever short of being durable.
  std::vector<Hold> holds_;
  Barrier last_barrier_ = 0;
  const Position* durable_ = nullptr;
  KeepAlive keep_alive_;
  Instant alarm_ = never;
  std::optional<Duration> alarm_delay_;
  Stage stage_ = Stage::Handshake;
  bool is_surplus_ = false;
  bool is_evicted_ = false;
  bool has_arrived_ = false;
  unsigned hop_count_ = 0;
  std::optional<std::size_t> replay_start_;
  std::optional<std::string> diversion_;
  /// Counted like a hold. Nothing from here on is ever sent.
  std::optional<std::uint64_t> discard_from_;
  bool is_encrypted_ = false;
  bool has_changed_ = false;
  bool wake_wanted_ = false;
};

}  // namespace koine
