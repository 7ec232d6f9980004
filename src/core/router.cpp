#include "core/router.h"

#include <algorithm>

#include "base/text.h"

namespace koine {
namespace {

constexpr std::size_t more_keys_max = 1024;

Millis delay_of(const Message& message) {
  const Value* header = find_field(message.headers, "x-delay");
  if (header == nullptr) return {};
  // Doors with only text headers can ask for a delay too.
  const auto delay = parse_integer<std::int64_t>(to_text(*header).value_or(""));
  return std::min(Millis(delay.value_or(0)), duration_max);
}

bool routes_by_key(const Exchange& exchange) {
  const ExchangeType type = exchange.spec.type;
  return type == ExchangeType::Direct || type == ExchangeType::Topic ||
         type == ExchangeType::Pattern;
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
  if (more_keys.size() > more_keys_max) return Error::LimitReached;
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
  route_.entry = message.exchange.empty() ? nullptr : state_.find_exchange(message.exchange);
  if (resume_at != 0) {
    reach(state_.find_destination(resume_at));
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
    bool has_matched = reach_matches(exchange, message.routing_key, routable);
    for (const std::string& key : routes_by_key(exchange) ? more_keys : more_keys.first(0)) {
      has_matched |= key.size() <= name_size_max && reach_matches(exchange, key, routable);
    }
    if (!has_matched && exchange.alternate) {
      if (exchange.alternate->empty()) reach_named(message, more_keys);
      reach(state_.find_exchange(*exchange.alternate));
    }
  }
  return routable.was_read();
}

bool Router::reach_matches(const Exchange& exchange, std::string_view key, Routable& message) {
  matched_.clear();
  exchange.matcher->match(key, message, matched_);
  for (Destination* destination : matched_) reach(destination);
  return !matched_.empty();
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
