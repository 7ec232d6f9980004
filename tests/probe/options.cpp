#include "options.h"

#include "base/base64.h"
#include "probe.h"

namespace koine::sdk::probe {
namespace {

template <typename Options>
void read_payload_options(const Json& order, Options& options) {
  options.queue = order.value("queue", options.queue);
  if (order.contains("schemas"))
    options.schemas = load_schemas(order["schemas"].get<std::string>());
  if (order.contains("key")) options.cipher = cipher_of(order);
  if (order.contains("tracer")) options.tracer = tracer_numbered(order["tracer"]);
}

}  // namespace

std::shared_ptr<Cipher> cipher_of(const Json& order) {
  return aes_gcm(decode_base64(order.at("key").get<std::string>()).value());
}

OutboxOptions outbox_options(const Json& order) {
  OutboxOptions options;
  read_payload_options(order, options);
  return options;
}

ProducerOptions producer_options(const Json& order) {
  ProducerOptions options;
  read_payload_options(order, options);
  options.reconnect_for = millis(order, "reconnect_for_ms", options.reconnect_for);
  return options;
}

WorkerOptions worker_options(const Json& order) {
  const std::map<std::string, UnknownUrn> strategies{{"fail", UnknownUrn::Fail},
                                                     {"delete", UnknownUrn::Delete},
                                                     {"release", UnknownUrn::Release},
                                                     {"dead_letter", UnknownUrn::DeadLetter}};
  WorkerOptions options;
  read_payload_options(order, options);
  options.concurrency = order.value("concurrency", options.concurrency);
  options.max_attempts = order.value("max_attempts", options.max_attempts);
  options.backoff = {millis(order, "backoff_ms"), order.value("backoff_multiplier", 1.0),
                     millis(order, "backoff_max_ms"), order.value("jitter", false)};
  options.dead_letter = order.value("dead_letter", false);
  options.dead_letter_queue = order.value("dead_letter_queue", "");
  options.on_unknown_urn = strategies.at(order.value("on_unknown_urn", "fail"));
  options.unknown_urn_release_delay = millis(order, "unknown_urn_release_delay_ms");
  options.shutdown_timeout = millis(order, "shutdown_timeout_ms", options.shutdown_timeout);
  if (order.contains("idempotency")) options.idempotency = store_numbered(order["idempotency"]);
  return options;
}

}  // namespace koine::sdk::probe
