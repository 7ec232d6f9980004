#pragma once

#include <span>

#include "core/error.h"
#include "core/state.h"

namespace koine {

/// Where one message goes.
struct Route {
  struct Stop {
    Id exchange = 0;
    Millis delay{};
  };

  /// Each once.
  std::vector<Queue*> queues;
  /// The exchanges that will route it later.
  std::vector<Stop> stops;
  /// The exchange where it began. Null for the nameless one.
  Exchange* entry = nullptr;
};

/// Follows a message through exchanges. The empty exchange leads to the queue that a key names.
class Router {
 public:
  Router(State& state, const Codecs& codecs) : state_(state), codecs_(codecs) {}

  /// Fails if a client may not publish there.
  [[nodiscard]] Answer<void> check_entry(std::string_view exchange) const;

  // A route is valid until the next call, or the next change of topology.

  /// For a client's message. A stream of them with one key is routed once.
  Answer<const Route*> route(const RawMessage& message, std::span<const std::string> more_keys) {
    if (version_ == state_.topology_version() && more_keys.empty() && key_ == message.routing_key &&
        exchange_ == message.exchange) {
      return &route_;
    }
    return route_afresh(message, more_keys);
  }

  /// For a message that the broker moves. Starts at `resume_at`, which has delayed it already, or
  /// if that is 0 at the message's own exchange. An exchange that has gone routes nowhere.
  const Route& reroute(const RawMessage& message, std::span<const std::string> more_keys,
                       Id resume_at);

 private:
  Answer<const Route*> route_afresh(const RawMessage& message,
                                    std::span<const std::string> more_keys);
  /// Returns whether the route depends on the message's head.
  bool follow(const RawMessage& message, std::span<const std::string> more_keys, Id resume_at);
  /// Returns whether any binding matched.
  bool reach_matches(const Exchange& exchange, std::string_view key, Routable& message);
  void reach_named(const RawMessage& message, std::span<const std::string> more_keys);
  void reach(Destination* destination);

  State& state_;
  const Codecs& codecs_;
  Route route_;
  // What `route_` is for. The version is 0 if it must not be used again.
  std::string exchange_;
  std::string key_;
  std::uint64_t version_ = 0;

  std::uint64_t routing_ = 0;
  std::vector<Exchange*> to_visit_;
  std::vector<Destination*> matched_;
};

}  // namespace koine
