#include "access/http_door.h"

#include "access/browser_guard.h"
#include "access/websocket_door.h"
#include "base/base64.h"
#include "base/version.h"
#include "wire/http/writer.h"

namespace koine {
namespace {

/// A short request can cost much, such as a walk through all queues. After these, others go first.
constexpr std::size_t requests_per_turn = 16;
/// The longest name in DNS, and a port. An answer may repeat it in each of its URLs.
constexpr std::size_t host_header_size_max = 260;
/// A signature covers the body, so all of it is held before its sender is known.
constexpr std::size_t strangers_size_max = 64 * mebibyte;
constexpr std::size_t stranger_size_assured = 64 * kibibyte;

}  // namespace

HttpDoor::HttpDoor(Gate& gate, Link& link, std::size_t body_size_max, std::size_t& strangers_size)
    : gate_(gate),
      link_(link),
      body_size_max_(body_size_max),
      strangers_size_(strangers_size),
      is_stranger_(!gate.is_open_to_all()),
      parser_(http::Parser::Reads::Requests, body_size_max) {}

HttpDoor::~HttpDoor() { strangers_size_ -= own_size_; }

Door::Progress HttpDoor::receive(ByteView input) {
  std::size_t consumed = 0;
  for (std::size_t served = 0;; ++served) {
    if (successor_) {
      Progress progress = successor_->receive(input.substr(consumed));
      progress.consumed += consumed;
      return progress;
    }
    if (link_.diversion()) return {consumed};
    if (phase_ == Phase::Idle) link_.replay_from(consumed);
    if (phase_ == Phase::Idle || phase_ == Phase::Reading) consumed += read(input.substr(consumed));
    switch (phase_) {
      case Phase::Idle:
      case Phase::Reading: return {consumed};
      case Phase::Waiting: return {.consumed = consumed, .waiting = true};
      case Phase::Closed: return {input.size()};
      case Phase::Serving: break;
    }
    if (served == requests_per_turn) {
      link_.wake();
    } else if (!link_.is_congested()) {
      serve(parser_.incoming());
    }
    if (phase_ != Phase::Serving) continue;
    link_.wake_at(never);
    return {.consumed = consumed, .stalled = true};
  }
}

std::size_t HttpDoor::read(ByteView input) {
  using enum http::Parser::State;
  if (phase_ == Phase::Idle) parser_.next();
  const std::size_t taken = parser_.feed(input);
  if (!parser_.has_begun()) return taken;
  if (std::exchange(phase_, Phase::Reading) == Phase::Idle) link_.wake_after(request_time_max);
  if (is_stranger_ && !count_input(taken)) {
    close_with(503, "Too many large requests are arriving from clients that have not logged in.");
    return taken;
  }
  switch (parser_.state()) {
    case InHead: break;
    case InBody:
    case Complete:
      if (!std::exchange(is_admitted_, true) && !admit(parser_.incoming())) break;
      if (parser_.state() == Complete) phase_ = Phase::Serving;
      break;
    case Malformed: close_with(400, "The request is not well-formed HTTP/1.1."); break;
    case HeadTooLarge:
      close_with(431, fmt::format("A request may have {} headers, of {} bytes in all.",
                                  http::header_count_max, http::head_size_max));
      break;
    case BodyTooLarge:
      close_with(413, fmt::format("A request's body may have {} bytes.", body_size_max_));
      break;
  }
  return taken;
}

bool HttpDoor::count_input(std::size_t size) {
  own_size_ += size;
  strangers_size_ += size;
  return own_size_ <= stranger_size_assured || strangers_size_ <= strangers_size_max;
}

bool HttpDoor::admit(const http::Incoming& request) {
  if (link_.is_surplus()) {
    close_with(503, "The broker has too many connections.");
    return false;
  }
  if (request.find("host").value_or("").size() > host_header_size_max) {
    close_with(400, fmt::format("The Host header may have {} bytes.", host_header_size_max));
    return false;
  }
  if (const auto objection = gate_.is_open_to_all() ? web_page_objection(request) : std::nullopt) {
    close_with(403, *objection);
    return false;
  }
  if (link_.stage() == Link::Stage::Handshake) link_.establish({});
  if (parser_.state() == http::Parser::State::InBody && !request.is_version_1_0 &&
      http::equals_in_any_case(request.find("expect").value_or(""), "100-continue")) {
    link_.out().append(http::continue_response);
  }
  return true;
}

void HttpDoor::respond(int status, std::span<const http::Header> headers,
                       std::initializer_list<ByteView> body) {
  const http::Incoming& request = parser_.incoming();
  // Each request may be for another host, so a longer chain of brokers could grow without end.
  is_last_ |= !request.keeps_alive || link_.hop_count() > 1;
  link_.arrive();
  http::Writer response(link_.out(), status);
  static const std::string product = fmt::format("Koine/{}", version());
  response.add("Server", product);
  for (const auto& [name, value] : headers) response.add(name, value);
  if (is_last_ || request.is_version_1_0) {
    response.add("Connection", is_last_ ? "close" : "keep-alive");
  }
  if (request.method == "HEAD") {
    std::size_t size = 0;
    for (const ByteView piece : body) size += piece.size();
    response.finish_without_body(size);
  } else {
    response.finish(body);
  }
  // So that what came behind the request is offered again.
  if (phase_ == Phase::Waiting) link_.wake();
  phase_ = is_last_ ? Phase::Closed : Phase::Idle;
  is_admitted_ = false;
  strangers_size_ -= std::exchange(own_size_, 0);
  link_.wake_after(idle_time_max);
  if (is_last_) link_.close();
}

bool HttpDoor::check_upgrade(const http::Incoming& request) {
  constexpr std::size_t key_size = 16;
  if (request.method != "GET" ||
      !http::has_token(request.find("upgrade").value_or(""), "websocket") ||
      !http::has_token(request.find("connection").value_or(""), "upgrade") ||
      decode_base64(request.find("sec-websocket-key").value_or("")).value_or("").size() !=
          key_size) {
    close_with(400, "This path serves only WebSocket connections.");
    return false;
  }
  if (request.find("sec-websocket-version") == "13") return true;
  is_last_ = true;
  respond(426, std::array{http::Header{"Sec-WebSocket-Version", "13"}}, {});
  return false;
}

void HttpDoor::upgrade(std::unique_ptr<Door> inner, std::optional<std::size_t> message_size_max,
                       std::string_view subprotocol) {
  http::Writer response(link_.out(), 101);
  response.add("Upgrade", "websocket");
  response.add("Connection", "Upgrade");
  response.add(
      "Sec-WebSocket-Accept",
      websocket::accept_key_for(parser_.incoming().find("sec-websocket-key").value_or("")));
  if (!subprotocol.empty()) response.add("Sec-WebSocket-Protocol", subprotocol);
  response.finish_switching();
  phase_ = Phase::Closed;
  strangers_size_ -= std::exchange(own_size_, 0);
  link_.wake_at(never);
  link_.restart_handshake();
  successor_ = std::make_unique<WebSocketDoor>(link_, std::move(inner), message_size_max);
}

void HttpDoor::respond_later(Duration wait_max) {
  phase_ = Phase::Waiting;
  link_.wake_after(wait_max);
}

void HttpDoor::on_wake() {
  if (successor_) successor_->on_wake();
  if (link_.has_alarm()) return;
  if (phase_ == Phase::Waiting) {
    on_wait_over();
  } else if (phase_ == Phase::Reading) {
    close_with(408, "The request took too long to arrive.");
  } else if (phase_ == Phase::Idle) {
    phase_ = Phase::Closed;
    link_.close();
  }
}

void HttpDoor::on_shutdown() {
  if (successor_) successor_->on_shutdown();
  is_last_ = true;
  if (phase_ == Phase::Waiting) on_wait_over();
}

void HttpDoor::close_with(int status, std::string_view reason) {
  link_.log_end(reason);
  is_last_ = true;
  refuse(parser_.incoming(), status, reason);
}

}  // namespace koine
