#pragma once

#include "access/door.h"
#include "access/gate.h"
#include "wire/http/parser.h"

namespace koine {

/// What every door that speaks HTTP does alike. It serves requests one at a time and in order,
/// keeps the connection alive, limits sizes and times, and turns web pages away while no user is
/// defined. It owns the link's alarm.
class HttpDoor : public Door {
 public:
  /// From a request's first byte to its last.
  static constexpr Duration request_time_max = std::chrono::seconds(30);
  /// Longer than the SDKs keep a connection in their pools, so that they close first.
  static constexpr Duration idle_time_max = std::chrono::minutes(6);

  ~HttpDoor() override;

  Progress receive(ByteView input) final;
  void on_wake() final;
  void on_shutdown() final;

 protected:
  /// A listener's doors share `strangers_size`, which outlives them. It counts the bytes of the
  /// unfinished requests on connections that have not logged in.
  HttpDoor(Gate& gate, Link& link, std::size_t body_size_max, std::size_t& strangers_size);

  /// Calls `respond` or `respond_later`. If it calls neither, the door stalls and it is given the
  /// same request again.
  virtual void serve(const http::Incoming& request) = 0;
  /// Must call `respond`, with an error in the door's own form. The connection then closes.
  /// `request` may lack any of its parts.
  virtual void refuse(const http::Incoming& request, int status, std::string_view reason) = 0;
  /// Must call `respond`: the wait has run out or been ended, or the broker is stopping.
  virtual void on_wait_over() {}

  void respond(int status, std::span<const http::Header> headers,
               std::initializer_list<ByteView> body);
  /// The request stays valid until `respond` is called, which may be from a `Waiter`.
  void respond_later(Duration wait_max);
  /// Brings `on_wait_over` forward. It does not call back, so it is safe inside the host.
  void end_wait() { link_.wake_after({}); }
  /// Whether the request is a sound WebSocket handshake. If not, it has been refused.
  bool check_upgrade(const http::Incoming& request);
  /// Answers such a request, and hands the connection to `inner` for good: see `WebSocketDoor`.
  /// The link's handshake starts again. Requires: `inner` has written nothing.
  void upgrade(std::unique_ptr<Door> inner, std::optional<std::size_t> message_size_max,
               std::string_view subprotocol = {});
  void mark_logged_in() { is_stranger_ = false; }
  /// The connection closes after the next response.
  void mark_last() { is_last_ = true; }

  [[nodiscard]] Gate& gate() const { return gate_; }
  [[nodiscard]] Link& link() const { return link_; }

 private:
  enum class Phase : std::uint8_t { Idle, Reading, Serving, Waiting, Closed };

  /// Returns how much it took.
  std::size_t read(ByteView input);
  /// False if it refused the request.
  bool admit(const http::Incoming& request);
  /// False if strangers now hold too much, and this one is to blame too.
  bool count_input(std::size_t size);
  void close_with(int status, std::string_view reason);

  Gate& gate_;
  Link& link_;
  const std::size_t body_size_max_;
  std::size_t& strangers_size_;
  /// This connection's part of that.
  std::size_t own_size_ = 0;
  bool is_stranger_;
  http::Parser parser_;
  Phase phase_ = Phase::Idle;
  bool is_admitted_ = false;
  bool is_last_ = false;
  /// Set after an upgrade.
  std::unique_ptr<Door> successor_;
};

}  // namespace koine
