#if KOINE_SDK_REDIS

#include "base/base64.h"
#include "probe.h"
#include "sdk/redis/transport.h"
#include "sdk/rules.h"

// The steps of BabelQueue's Redis cases. Each has `url`, `queue` and the time `now_ms`, and a
// connection of its own. A reservation is `{"member", "body"}`, both in base64.

namespace koine::sdk::probe {
namespace {

Url redis_url(const Json& order) { return must(parse_url(order.at("url").get<std::string>())); }
WallTime pinned_time(const Json& order) { return WallTime(millis(order, "now_ms")); }

std::unique_ptr<Transport> pinned_transport(const Json& order) {
  return must(
      redis::RedisTransport::open(redis_url(order), [now = pinned_time(order)] { return now; }));
}

Json redis_push(const Json& order) {
  const Parcel parcel{.body = body_of(order), .delay = millis(order, "delay_ms")};
  must(pinned_transport(order)->send(order.at("queue").get<std::string>(), {&parcel, 1}));
  return {};
}

Json redis_recover(const Json& order) {
  const Url url = redis_url(order);
  const redis::Command command =
      redis::make_layout(must(redis::read_settings(url)))
          ->recover(order.at("queue").get<std::string>(), pinned_time(order));
  must(must(redis::Client::open(url)).call(command));
  return {};
}

Json redis_reserve(const Json& order) {
  const std::optional<Delivery> delivery =
      must(pinned_transport(order)->receive(order.at("queue").get<std::string>(), {}, 1));
  if (!delivery) return {};
  const auto reservation = std::any_cast<std::shared_ptr<redis::Reservation>>(delivery->receipt);
  return {{"member", encode_base64(reservation->member)},
          {"body", encode_base64(delivery->parcel.body)},
          {"is_poison", !delivery->poison.empty()}};
}

/// `how` is `ack`, or `release` or `dead_letter`, which the worker's rules word as for a failure.
Json redis_settle(const Json& order) {
  const std::string how = order.at("how");
  WorkerOptions options;
  options.queue = order.at("queue");
  options.max_attempts = how == "release" ? 100 : 1;
  options.dead_letter = true;
  options.backoff.first = millis(order, "delay_ms");
  const Delivery delivery{
      .parcel = {.body = body_of(order)},
      .receipt = std::make_shared<redis::Reservation>(redis::Reservation{
          options.queue, decode_base64(order.at("member").get<std::string>()).value()})};
  const std::unique_ptr<Transport> transport = pinned_transport(order);
  const Rules rules(options, transport->traits());
  const Parcel next =
      rules.failed(delivery, std::get<Job>(rules.examine(delivery)), {"failed", "by a test"})
          .parcel;
  if (how == "ack")
    must(transport->acknowledge({&delivery, 1}));
  else if (how == "release")
    must(transport->retry(options.queue, delivery, next));
  else
    must(transport->dead_letter(rules.dead_letter_queue(), delivery, next));
  return {};
}

const Operations redis_operations{
    {"redis_push", redis_push},
    {"redis_recover", redis_recover},
    {"redis_reserve", redis_reserve},
    {"redis_settle", redis_settle},
};

}  // namespace
}  // namespace koine::sdk::probe

#endif
