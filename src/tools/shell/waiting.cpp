#include "tools/shell/waiting.h"

#include <algorithm>

#include "base/ambient.h"
#include "tools/shell/signals.h"

namespace koine::shell {
namespace {

constexpr Duration catch_up_time_max = std::chrono::seconds(2);

}  // namespace

bool wait_until(Session& session, const std::function<bool()>& condition, Duration patience) {
  const Instant deadline = instant_now() + patience;
  while (!condition()) {
    if (interrupted() || instant_now() >= deadline) return false;
    session.turn(deadline);
  }
  return true;
}

Outcome await(Session& session, const std::function<void(Done)>& operation, Done done) {
  const auto result = std::make_shared<std::optional<Outcome>>();
  operation([result, done = std::move(done)](const Outcome& outcome) {
    *result = outcome;
    if (done) done(outcome);
  });
  while (!*result && !interrupted()) session.turn(never);
  return result->value_or(Outcome{Code::Canceled, "interrupted"});
}

void catch_up(Session& session, Duration patience) {
  if (std::ranges::none_of(session.queues(), [](const auto& queue) { return queue->flags.read; })) {
    return;
  }
  // The broker delivers after it has answered all that it read in one turn, so one quiet round trip
  // proves nothing. A long backlog takes it several turns.
  const Instant deadline = instant_now() + catch_up_time_max;
  for (int trips = 0, quiet_trips = 0; quiet_trips < 2; ++trips) {
    if (trips >= 2 && instant_now() >= deadline) return;
    const std::uint64_t before = session.received();
    const auto answered = std::make_shared<bool>(false);
    session.round_trip([answered](const Outcome&) { *answered = true; });
    if (!wait_until(session, [&] { return *answered; }, patience)) return;
    quiet_trips = session.received() == before ? quiet_trips + 1 : 0;
  }
}

void leave(Session& session) {
  const auto is_settled = [&] {
    const bool will_post_again =
        session.state() == Session::State::Reconnecting && session.unacked() > 0;
    return session.state() != Session::State::Starting && !will_post_again &&
           !session.awaits_answers();
  };
  wait_until(session, is_settled, connect_timeout);
  session.stop([](const Outcome&) {});
  while (session.state() != Session::State::Stopped) session.turn(never);
}

}  // namespace koine::shell
