#include "core/router.h"

#include <algorithm>

#include "base/text.h"

namespace koine {
namespace {

Millis delay_of(const Message& message) {
  const Value* header = find_field(message.headers, "x-delay");
  if (header == nullptr) return {};
  // Doors with only text headers can ask for a delay too.
  const auto delay = parse_integer<std::int64_t>(to_text(*header).value_or(""));
  return std::min(Millis(delay.value_or(0)), duration_max);
}

}  // namespace

Answer<void> Router::check_entry(std::string_view exchange) const {
  if (exchange.empty()) return {};
  const Exchange* found = state_.find_exchange(exchange);
  if (found == nullptr) return Error::ExchangeNotFound;
  if (found->spec.internal) return Error::ExchangeInternal;
  return {};
}

Answer<const Route*> Router::route_afresh(const RawMessage& message,
                                          std::span<const std::string> more_keys) {
  if (message.routing_key.size() > name_size_max) return Error::InvalidName;
  KOINE_TRY(check_entry(message.exchange));
  const bool read_head = follow(message, more_keys, 0);
  exchange_ = message.exchange;
  key_ = message.routing_key;
  version_ = read_head || !more_keys.empty() ? 0 : state_.topology_version();
  return &route_;
}

const Route& Router::reroute(const RawMessage& message, std::span<const std::string> more_keys,
                             Id resume_at) {
  follow(message, more_keys, resume_at);
  version_ = 0;
  return route_;
}

bool Router::follow(const RawMessage& message, std::span<const std::string> more_keys,
                    Id resume_at) {
  ++routing_;
  route_.queues.clear();
  route_.stops.clear();
  if (resume_at != 0) {
    reach(state_.find_exchange(resume_at));
  } else {
    if (message.exchange.empty()) reach_named(message, more_keys);
    reach(state_.find_exchange(message.exchange));
  }
  Routable routable(message, codecs_);
  while (!to_visit_.empty()) {
    const Exchange& exchange = *to_visit_.back();
    to_visit_.pop_back();
    // A message is delayed once: else two exchanges bound in a ring would pass it on for ever.
    if (exchange.spec.delays && resume_at == 0) {
      if (const Millis delay = delay_of(routable.message()); delay > Millis(0)) {
        route_.stops.push_back({exchange.id, delay});
        continue;
      }
    }
    matched_.clear();
    exchange.matcher->match(message.routing_key, routable, matched_);
    for (const std::string& key : more_keys) {
      if (key.size() <= name_size_max) exchange.matcher->match(key, routable, matched_);
    }
    for (Destination* destination : matched_) reach(destination);
    if (matched_.empty() && exchange.alternate) {
      if (exchange.alternate->empty()) reach_named(message, more_keys);
      reach(state_.find_exchange(*exchange.alternate));
    }
  }
  return routable.was_read();
}

void Router::reach_named(const RawMessage& message, std::span<const std::string> more_keys) {
  reach(state_.find_queue(message.routing_key));
  for (const std::string& key : more_keys) reach(state_.find_queue(key));
}

void Router::reach(Destination* destination) {
  if (destination == nullptr || std::exchange(destination->routing, routing_) == routing_) return;
  if (destination->kind == Destination::Kind::Queue) {
    route_.queues.push_back(static_cast<Queue*>(destination));
  } else {
    to_visit_.push_back(static_cast<Exchange*>(destination));
  }
}

}  // namespace koine
