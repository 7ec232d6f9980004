#pragma once

#include <memory>
#include <span>

#include "access/door.h"
#include "access/link.h"
#include "base/list.h"
#include "server/doors.h"
#include "server/stream.h"

namespace koine {

class RelayingDoor;

struct Attention;
struct Awaiting;

/// Joins one socket to its door: feeds it input, sends what it has written, keeps the heartbeats
/// and the time limits, and closes without losing the last words.
class Connection : public ListHook<Attention>, public ListHook<Awaiting> {
 public:
  /// `on_event` runs when the connection wants a turn. Requires: `gate`, `commons` and `now`
  /// outlive this.
  Connection(std::unique_ptr<Stream> stream, const DoorKind& kind, Gate& gate, DoorCommons& commons,
             const Now& now, Duration handshake_time, std::function<void(Connection&)> on_event);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  /// The first half of a turn. `scratch` is shared, so an idle connection needs no buffer.
  void take_input(std::span<char> scratch);
  /// The second half, after the hosts have had theirs.
  void give_output();
  void shut_down();
  void stop_watching(const Position& durable) { link_.stop_watching(durable); }
  /// If its host is that of `durable`, it ends at once, and nothing more is sent.
  void abandon(const Position& durable);
  /// See `Link::is_surplus`.
  void mark_surplus() { link_.mark_surplus(); }
  [[nodiscard]] bool is_surplus() const { return link_.is_surplus(); }

  /// Whether it waits for a host's progress: its door is stalled, or output is held.
  [[nodiscard]] bool awaits_progress() const { return stalled_ || has_held_output_; }
  /// When it next needs a turn although nothing has happened.
  [[nodiscard]] Instant deadline() const;
  [[nodiscard]] bool is_finished() const { return finished_; }

 private:
  [[nodiscard]] bool wants_input() const;
  [[nodiscard]] bool is_relayed() const;
  void retry();
  void read(std::span<char> scratch);
  /// Returns how much the door took.
  std::size_t feed(ByteView input);
  void keep_time();
  void write();
  void follow_stage();
  void watch_socket();
  void drop(std::string_view reason);

  std::unique_ptr<Stream> stream_;
  const Now& now_;
  const Duration handshake_time_;
  std::function<void(Connection&)> on_event_;
  Link link_;
  std::unique_ptr<Door> door_;
  /// `door_`, while there is one, if the broker is one of a cluster.
  RelayingDoor* relaying_door_ = nullptr;
  /// What the door has not consumed.
  Buffer input_;

  bool readable_ = true;
  bool writable_ = true;
  bool awaiting_readable_ = false;
  bool awaiting_writable_ = false;
  bool stalled_ = false;
  bool waiting_ = false;
  bool has_held_output_ = false;
  bool input_ended_ = false;
  bool output_ended_ = false;
  bool finished_ = false;
  /// Answers written since the link became congested. Deliveries stop by themselves; these do not.
  std::size_t unread_answers_size_ = 0;

  Link::Stage stage_ = Link::Stage::Handshake;
  Instant stage_deadline_;
  Instant last_received_;
  Instant last_sent_;
  Instant last_fed_;
  Instant last_consumed_;
  bool is_trimmed_ = false;
};

}  // namespace koine
