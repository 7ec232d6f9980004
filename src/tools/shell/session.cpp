#include "tools/shell/session.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/ambient.h"
#include "base/version.h"
#include "tools/client/process.h"

namespace koine::shell {
namespace {

constexpr Duration dial_pause_min = Millis(50);
constexpr Duration dial_pause_max = std::chrono::seconds(1);
constexpr Duration stop_timeout = std::chrono::seconds(30);

bmq::ClientIdentity identify(const Outbox& outbox) {
  std::array<char, 256> host_name{};
  ::gethostname(host_name.data(), host_name.size() - 1);
  return {.process_name = "koine shell",
          .pid = ::getpid(),
          .host_name = host_name.data(),
          .features = "PROTOCOL_ENCODING:BER,JSON;MPS:MESSAGE_PROPERTIES_EX",
          .guid_info = outbox.guid_info(),
          .user_agent = fmt::format("koine/{}", version())};
}

}  // namespace

void Session::start(Done done) {
  if (state_ == State::Ready) {
    done({});
    return;
  }
  if (state_ != State::Stopped) {
    done({Code::NotReady, "the session is already under way"});
    return;
  }
  state_ = State::Starting;
  done_ = std::move(done);
  dial();
}

void Session::stop(Done done) {
  if (state_ == State::Stopped || state_ == State::Stopping) {
    done({});
    return;
  }
  const State before = std::exchange(state_, State::Stopping);
  const Done starting = std::exchange(done_, std::move(done));
  if (starting) starting({Code::Canceled, "the session was stopped"});
  if (before != State::Ready) {
    finish_stop();
    return;
  }
  stop_at_ = instant_now() + stop_timeout;
  request(bmq::Disconnect{}, [this](const Outcome& outcome) {
    if (outcome) posts_in_doubt_ = 0;
    stop_at_ = {};
  });
}

bool Session::turn(Instant until, int watched) {
  write_confirms();
  ask_after_posts();
  std::array<pollfd, 2> polled{{{.fd = watched, .events = POLLIN}, {.fd = -1}}};
  if (connection_) polled[1] = connection_->interest();
  const Instant due = std::min({until, stop_at_, connection_ ? connection_->deadline() : dial_at_});
  const Result<void> waited = client::wait_for(polled, due - instant_now());

  if (!connection_ && instant_now() >= dial_at_) dial();
  if (connection_) {
    const Outcome outcome =
        waited ? connection_->advance() : Outcome{Code::Unknown, waited.error().message};
    if (hooks_.on_turn) hooks_.on_turn();
    if (!outcome) on_lost(outcome);
  }
  if (instant_now() >= stop_at_) finish_stop();
  return polled[0].revents != 0;
}

void Session::dial() {
  dial_at_ = never;
  Result<client::Dialer> dialer = client::Dialer::start(broker_, connect_timeout);
  if (!dialer) {
    on_lost({Code::NotConnected, dialer.error().message});
    return;
  }
  const auto on_data = [this](const bmq::Event& event) {
    return event.type == bmq::EventType::Push ? on_push(event) : on_acks(event);
  };
  connection_.emplace(std::move(*dialer), identify(outbox_), timeout_,
                      Connection::Hooks{[this] { on_negotiated(); }, on_data});
}

void Session::on_negotiated() {
  if (state_ == State::Reconnecting) {
    restore();
    return;
  }
  state_ = State::Ready;
  report("CONNECTED");
  std::exchange(done_, {})({});
}

void Session::on_lost(const Outcome& why) {
  if (state_ == State::Stopping) {
    finish_stop();
    return;
  }
  std::optional<Connection> lost = std::exchange(connection_, std::nullopt);
  if (state_ == State::Starting) {
    state_ = State::Stopped;
    std::exchange(done_, {})(why);
    return;
  }
  if (std::exchange(state_, State::Reconnecting) == State::Ready) {
    report("CONNECTION_LOST", why);
    dial_pause_ = {};
  }
  if (lost) lost->abandon(why);
  give_up_posts(std::exchange(posts_in_doubt_, 0));
  confirms_.clear();
  readers_.clear();
  if (hooks_.on_released) {
    for (const QueuePointer& queue : queues_) hooks_.on_released(*queue);
  }
  dial_pause_ = std::clamp(2 * dial_pause_, dial_pause_min, dial_pause_max);
  dial_at_ = instant_now() + dial_pause_;
}

void Session::finish_stop() {
  if (std::optional<Connection> last = std::exchange(connection_, std::nullopt)) {
    last->abandon({Code::Canceled, "the session was stopped"});
  }
  while (!queues_.empty()) forget(QueuePointer(queues_.back()));
  give_up_posts(outbox_.count() + std::exchange(posts_in_doubt_, 0));
  outbox_.clear();
  confirms_.clear();
  stop_at_ = dial_at_ = never;
  state_ = State::Stopped;
  report("DISCONNECTED");
  std::exchange(done_, {})({});
}

void Session::restore() {
  report("RECONNECTED");
  const auto left = std::make_shared<std::size_t>(queues_.size() + 1);
  const auto count_one = [this, left] {
    if (--*left > 0) return;
    outbox_.post_again(connection_->output());
    state_ = State::Ready;
    report("STATE_RESTORED");
  };
  for (const QueuePointer& queue : queues_) {
    attach(queue, [this, queue, count_one](const Outcome& outcome) {
      // If it is lost again, the next connection starts over.
      if (!connection_) return;
      queue->phase = Queue::Phase::Open;
      report(fmt::format("QUEUE_REOPEN_RESULT queueId = {}", queue->label()), outcome);
      if (!outcome) forget(queue);
      count_one();
    });
  }
  count_one();
}

void Session::report(std::string_view type, const Outcome& outcome) {
  const std::string why =
      outcome ? "" : fmt::format(" errorDescription = \"{}\"", outcome.description);
  log_.write(outcome ? Severity::Info : Severity::Warning,
             fmt::format("==> EVENT received: [ type = {} statusCode = {}{} ]", type,
                         static_cast<int>(outcome.code), why));
}

Outcome Session::require_ready() const {
  if (state_ == State::Ready) return {};
  if (state_ == State::Stopped) return {Code::NotConnected, "there is no session: type 'start'"};
  return {Code::NotConnected, fmt::format("there is no connection to {}", broker_.text())};
}

}  // namespace koine::shell
