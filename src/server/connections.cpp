#include "server/connections.h"

#include <algorithm>

namespace koine {
namespace {

/// The most that one connection may bring to a turn.
constexpr std::size_t scratch_size = 256 * kibibyte;
/// How many clients past the limit may be waiting to be told so, and for how long.
constexpr std::size_t surplus_count_max = 16;
constexpr Duration surplus_handshake_time = std::chrono::seconds(3);

}  // namespace

Connections::Connections(Gate& gate, DoorCommons& commons, const Now& now, ConnectionLimits limits)
    : gate_(gate),
      commons_(commons),
      now_(now),
      limits_(limits),
      scratch_(std::make_unique_for_overwrite<char[]>(scratch_size)) {}

Result<void> Connections::fit_into_descriptors(std::size_t count) {
  KOINE_CHECK(count > surplus_count_max);
  const std::size_t room = std::min(configured_count_, count - surplus_count_max);
  if (admitted_count_ > room)
    return Failure{"the connections leave too few open files for it; raise `ulimit -n`"};
  if (std::exchange(limits_.count, room) != room)
    log::info("the limit on open files (ulimit -n) leaves room for {} connections", room);
  return {};
}

void Connections::accept(std::unique_ptr<Stream> stream, const DoorKind& kind) {
  const bool is_surplus = admitted_count_ >= limits_.count;
  if (is_surplus && now_.instant >= next_refusal_warning_) {
    log::warning("refusing connections: there are {} already", limits_.count);
    next_refusal_warning_ = now_.instant + std::chrono::seconds(1);
  }
  if (is_surplus && surplus_count_ == surplus_count_max) return;
  ++(is_surplus ? surplus_count_ : admitted_count_);
  arrivals_.push_back({std::move(stream), &kind, is_surplus});
}

void Connections::take_input(std::uint64_t progress) {
  for (auto& [stream, kind, is_surplus] : std::exchange(arrivals_, {})) {
    const Duration handshake_time =
        std::min(limits_.handshake_time, is_surplus ? surplus_handshake_time : Duration::max());
    auto connection =
        std::make_unique<Connection>(std::move(stream), *kind, gate_, commons_, now_,
                                     handshake_time, [this](Connection& it) { attend(it); });
    if (is_surplus) connection->mark_surplus();
    Connection& added = *connection;
    all_[&added].connection = std::move(connection);
    attend(added);
  }
  if (std::exchange(progress_, progress) != progress) {
    for (; !awaiting_.empty(); awaiting_.pop_front()) attend(awaiting_.front());
  }
  while (!timers_.empty() && timers_.begin()->first <= now_.instant) {
    Connection& connection = *timers_.begin()->second;
    set_timer(connection, never);
    attend(connection);
  }
  for (Connection& connection : active_) connection.take_input({scratch_.get(), scratch_size});
}

void Connections::give_output() {
  List<Connection, Attention> turn;
  turn.swap(active_);
  while (!turn.empty()) {
    Connection& connection = turn.front();
    turn.pop_front();
    connection.give_output();
    if (connection.is_finished()) {
      set_timer(connection, never);
      --(connection.is_surplus() ? surplus_count_ : admitted_count_);
      all_.erase(&connection);
      continue;
    }
    if (connection.awaits_progress() && !is_listed<Awaiting>(connection)) {
      awaiting_.push_back(connection);
    }
    const Instant deadline = connection.deadline();
    if (deadline < all_.at(&connection).timer) set_timer(connection, deadline);
  }
}

Instant Connections::deadline() const {
  if (!active_.empty()) return now_.instant;
  return timers_.empty() ? never : timers_.begin()->first;
}

void Connections::stop_watching(const Position& durable) {
  for (const auto& [connection, slot] : all_) connection->stop_watching(durable);
}

void Connections::abandon(const Position& durable) {
  for (const auto& [connection, slot] : all_) connection->abandon(durable);
}

void Connections::shut_down() {
  for (const auto& [connection, slot] : all_) connection->shut_down();
}

void Connections::attend(Connection& connection) {
  if (!is_listed<Attention>(connection)) active_.push_back(connection);
}

void Connections::set_timer(Connection& connection, Instant when) {
  timers_.erase({std::exchange(all_.at(&connection).timer, when), &connection});
  if (when != never) timers_.emplace(when, &connection);
}

}  // namespace koine
