#include "access/delivery_headers.h"

#include <algorithm>

#include "core/trail.h"

namespace koine {
namespace {

Table to_table(const Death& death) {
  Array keys;
  for (const std::string& key : death.keys) keys.push_back({key});
  Table table{{"count", {static_cast<std::int64_t>(death.count)}},
              {"reason", {name_of(death.reason)}},
              {"queue", {death.queue}},
              {"time", {death.time}},
              {"exchange", {death.exchange}},
              {"routing-keys", {keys}}};
  if (death.time_to_live) {
    table.push_back({"original-expiration", {std::to_string(death.time_to_live->count())}});
  }
  return table;
}

void add_summary(Table& headers, const std::string& prefix, const Death& death) {
  headers.push_back({prefix + "exchange", {death.exchange}});
  headers.push_back({prefix + "queue", {death.queue}});
  headers.push_back({prefix + "reason", {name_of(death.reason)}});
}

void add_deaths(Table& headers, const std::vector<Death>& deaths) {
  Array history;
  for (const Death& death : deaths) history.push_back({to_table(death)});
  headers.push_back({"x-death", {history}});
  const auto first = std::ranges::find_if(deaths, &Death::is_first);
  add_summary(headers, "x-first-death-", first != deaths.end() ? *first : deaths.back());
  add_summary(headers, "x-last-death-", deaths.front());
}

/// What the message was stored with, and over that what this group's consumers have set.
Table with_amendments(Table stored, const Delivery& delivery) {
  if (!delivery.amended_headers.empty())
    overlay(stored, decode_amended_headers(delivery.amended_headers));
  return stored;
}

}  // namespace

std::string name_of(DeathReason reason) {
  switch (reason) {
    case DeathReason::Rejected: return "rejected";
    case DeathReason::Expired: return "expired";
    case DeathReason::Overflowed: return "maxlen";
    case DeathReason::DeliveryLimit: return "delivery_limit";
    case DeathReason::Invalid: return "invalid";
  }
  return "unknown";
}

void DeliveryHeaders::apply_to(Message& message) const {
  overlay(message.headers, headers);
  if (drops_time_to_live) message.time_to_live.reset();
}

Table amended_headers_of(const Delivery& delivery) {
  return with_amendments(
      delivery.trail.empty() ? Table() : decode_trail(delivery.trail).amended_headers, delivery);
}

DeliveryHeaders delivery_headers(const Delivery& delivery) {
  DeliveryHeaders added;
  const Trail trail = decode_trail(delivery.trail);
  if (!trail.deaths.empty()) {
    add_deaths(added.headers, trail.deaths);
    added.drops_time_to_live = true;
  }
  if (delivery.queue->kind == QueueKind::Log) {
    added.headers.push_back(
        {"x-stream-offset", {static_cast<std::int64_t>(delivery.lease.offset)}});
  } else if (delivery.lease.delivery > 1 && delivery.queue->rules.delivery_limit) {
    added.headers.push_back({"x-delivery-count", {std::int64_t{delivery.lease.delivery - 1}}});
  }
  Table amended = with_amendments(trail.amended_headers, delivery);
  overlay(amended, added.headers);
  added.headers = std::move(amended);
  return added;
}

}  // namespace koine
