#include "server/connections.h"

#include <sys/resource.h>

#include <algorithm>

namespace koine {
namespace {

/// The most that one connection may bring to a turn.
constexpr std::size_t scratch_size = 256 * kibibyte;
/// Kept from clients, so that the journal can always open its next file.
constexpr std::size_t reserved_descriptors = 64;

ConnectionLimits within_descriptor_limit(ConnectionLimits limits) {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  const std::size_t reserved = std::min<std::size_t>(reserved_descriptors, files.rlim_cur / 2);
  limits.count = std::min<std::size_t>(limits.count, files.rlim_cur - reserved);
  return limits;
}

}  // namespace

Connections::Connections(Gate& gate, const Now& now, ConnectionLimits limits)
    : gate_(gate),
      now_(now),
      limits_(within_descriptor_limit(limits)),
      scratch_(std::make_unique_for_overwrite<char[]>(scratch_size)) {}

void Connections::accept(std::unique_ptr<Stream> stream, const DoorKind& kind) {
  arrivals_.emplace_back(std::move(stream), &kind);
  if (all_.size() + arrivals_.size() <= limits_.count) return;
  arrivals_.pop_back();
  if (now_.instant < next_refusal_warning_) return;
  log::warning("refusing connections: there are {} already", limits_.count);
  next_refusal_warning_ = now_.instant + std::chrono::seconds(1);
}

void Connections::take_input(std::uint64_t progress) {
  for (auto& [stream, kind] : std::exchange(arrivals_, {})) {
    auto connection =
        std::make_unique<Connection>(std::move(stream), *kind, gate_, now_, limits_.handshake_time,
                                     [this](Connection& it) { attend(it); });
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
