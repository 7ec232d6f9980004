#include "doors/redis/door.h"

#include "base/coarse_time.h"
#include "base/log/log.h"
#include "doors/redis/dispatch.h"

namespace koine::redis {
namespace {

constexpr resp::RequestLimits limits_before_login{10, 16 * kibibyte, 64 * kibibyte};

/// A pipeline of slow commands lets the other clients in after this long.
constexpr Duration turn_time_max = Millis(20);

/// A web page can make a browser send HTTP to any port, and its body would be read as commands.
bool is_http(Arguments request) {
  return is_word(request[0], "post") || is_word(request[0], "host:");
}

class RedisDoor final : public Door {
 public:
  RedisDoor(Gate& gate, Link& link, Commons& commons) : session_(gate, link, commons) {}

  Progress receive(ByteView input) override {
    if (!std::exchange(has_begun_, true)) begin();
    if (session_.handle) session_.last_heard_at = session_.handle->wall_time();
    ByteView rest = input;
    bool is_stalled = false;
    turn_request_count_ = 0;
    while (!rest.empty() && !is_stalled && !session_.is_closing && !session_.blocker.is_blocked()) {
      parser_.set_limits(session_.handle ? limits_ : limits_before_login);
      const resp::Parser::Outcome parsed = parser_.parse(rest);
      if (const auto* request = std::get_if<resp::Request>(&parsed)) {
        is_stalled = !take(request->arguments);
        if (!is_stalled) rest.remove_prefix(request->size);
      } else if (const auto* malformed = std::get_if<resp::Malformed>(&parsed)) {
        close_with_error("ERR Protocol error: " + malformed->reason);
      } else {
        break;
      }
    }
    session_.flush();
    if (!session_.is_closing) {
      return {input.size() - rest.size(), is_stalled, session_.blocker.is_blocked()};
    }
    session_.leave();
    session_.link.close();
    return {input.size()};
  }

  void on_wake() override {
    session_.blocker.on_wake();
    session_.flush();
  }

  void on_shutdown() override { session_.leave(); }

 private:
  void begin() {
    if (session_.link.is_surplus()) {
      close_with_error("ERR max number of clients reached");
    } else if (session_.gate.is_open_to_all()) {
      const Outcome entered = session_.enter(*session_.gate.act_as("default"));
      if (!entered) close_with_error(entered.error().text);
    }
  }

  /// False if it must wait.
  bool take(Arguments request) {
    if (request.empty()) return true;
    if (is_http(request)) {
      log::warning("closing {}: it sent HTTP", session_.link.peer());
      session_.replies.clear();
      session_.is_closing = true;
      return true;
    }
    if (session_.replies.size() + session_.link.unsent_size() >= unsent_size_max) {
      session_.flush();
      return false;
    }
    if (is_turn_over()) {
      session_.link.wake();
      return false;
    }
    return serve(session_, request);
  }

  /// Its time starts at the second request, so that a lone one costs no look at the clock.
  bool is_turn_over() {
    if (++turn_request_count_ == 2) turn_end_ = coarse_time() + turn_time_max;
    return turn_request_count_ > 2 && coarse_time() > turn_end_;
  }

  void close_with_error(const std::string& text) {
    session_.link.log_end(text);
    resp::Reply(session_.replies, session_.protocol).error(text);
    session_.is_closing = true;
  }

  static constexpr std::size_t unsent_size_max = 64 * mebibyte;

  Session session_;
  const resp::RequestLimits limits_{
      .argument_size = session_.gate.limits().message_size,
      .request_size = std::max(64 * mebibyte, session_.gate.limits().message_size + mebibyte)};
  resp::Parser parser_;
  Duration turn_end_{};
  std::size_t turn_request_count_ = 0;
  bool has_begun_ = false;
};

}  // namespace

std::unique_ptr<Door> open_door(Gate& gate, Link& link, Commons& commons) {
  return std::make_unique<RedisDoor>(gate, link, commons);
}

}  // namespace koine::redis
