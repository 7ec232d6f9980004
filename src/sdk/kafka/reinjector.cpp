#include "koine/reinjector.h"

#include <algorithm>
#include <mutex>

#include "sdk/kafka/reinjection.h"
#include "sdk/transport/warning.h"

namespace koine::sdk {

struct Reinjector::State {
  State(const KafkaSettings& settings, std::span<const std::string> queues)
      : reinjection(settings, queues) {}

  Reinjection reinjection;
  std::mutex running;
  std::stop_source stop;
};

Reinjector::Reinjector(std::string_view url, const std::vector<std::string>& queues) {
  const Url parsed = or_throw(parse_url(url));
  if (parsed.scheme != "kafka") throw Error("a re-injector needs a kafka:// URL");
  const KafkaSettings settings = or_throw(read_kafka_settings(parsed));
  if (settings.tiers.empty()) throw Error("a re-injector needs the URL's option `retry_tiers_ms`");
  if (queues.empty() || std::ranges::any_of(queues, &std::string::empty))
    throw Error("a re-injector needs a queue");
  state_ = std::make_unique<State>(settings, queues);
}

Reinjector::~Reinjector() = default;

std::size_t Reinjector::run() {
  const std::unique_lock lock(state_->running, std::try_to_lock);
  if (!lock) throw Error("the re-injector is already running");
  Reinjection& reinjection = state_->reinjection;
  const std::stop_token stop = state_->stop.get_token();
  for (bool is_first = true; is_first || pause_reinjection(stop); is_first = false) {
    const Outcome<void> outcome = reinjection.run(stop);
    if (outcome) break;
    if (outcome.error().kind != Fault::Kind::Lost || (is_first && !reinjection.was_connected()))
      throw Error(outcome.error().message);
    if (reinjection.was_connected()) warn("{}; reconnecting", outcome.error().message);
  }
  return reinjection.moved_count();
}

void Reinjector::stop() { state_->stop.request_stop(); }

}  // namespace koine::sdk
