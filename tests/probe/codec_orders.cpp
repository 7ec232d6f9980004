#include "envelope/codec.h"
#include "probe.h"
#include "sdk/rules.h"

namespace koine::sdk::probe {
namespace {

Json judge(const Json& order) {
  const std::string body = body_of(order);
  const auto decoded = envelope::decode(body);
  if (!decoded)
    return {{"verdict", decoded.error().is_nameless ? "no_identity" : "poison"},
            {"accepts", accepts(body)}};
  return {{"verdict", "ok"}, {"accepts", accepts(body)}};
}

/// Decodes, adds `more_attempts` and encodes again.
Json reencode(const Json& order) {
  Envelope job = decode(body_of(order));
  job.attempts += order.value("more_attempts", 0);
  return encode(job);
}

Json make(const Json& order) {
  Envelope job =
      make_envelope(order.at("urn").get<std::string>(), data_text(order.value("data", Json())),
                    {.queue = order.value("queue", "default"),
                     .trace_id = order.value("trace_id", ""),
                     .meta = extras_of(order.value("meta", Json::array()))});
  job.extras = extras_of(order.value("extras", Json::array()));
  return encode(job);
}

/// What a worker would write if its transport held the body to be poison, whatever it is.
Json poison_record(const Json& order) {
  const WorkerOptions options{.queue = order.at("queue"), .dead_letter = true};
  const Delivery delivery{.parcel = {.body = body_of(order)}, .poison = "a test says so"};
  return std::get<Settlement>(Rules(options, {}).examine(delivery)).parcel.body;
}

Json backoff_delay(const Json& order) {
  const Backoff backoff{millis(order, "first_ms"), order.at("multiplier"), millis(order, "max_ms"),
                        order.at("jitter")};
  return retry_delay(backoff, order.at("retry"), order.at("chance")).count();
}

const Operations codec_operations{
    {"decode", judge},
    {"reencode", reencode},
    {"make", make},
    {"poison_record", poison_record},
    {"backoff", backoff_delay},
};

}  // namespace
}  // namespace koine::sdk::probe
