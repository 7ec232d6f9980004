#include <thread>

#include "base/text.h"
#include "message/text_headers.h"
#include "sdk/kafka/open.h"
#include "sdk/kafka/reinjection.h"
#include "sdk/kafka/tiers.h"
#include "sdk/transport/ambient.h"
#include "sdk/transport/warning.h"

namespace koine::sdk {
namespace {

/// The transport beside it reports a lost broker, so this tells only of refusals.
void reinject_beside(const std::stop_token& stop, const KafkaSettings& settings,
                     const std::string& queue) {
  Reinjection reinjection(settings, {&queue, 1});
  std::string last_refusal;
  do {
    const Outcome<void> outcome = reinjection.run(stop);
    if (outcome || outcome.error().kind != Fault::Kind::Refused) continue;
    if (std::exchange(last_refusal, outcome.error().message) != outcome.error().message)
      warn("the retries of {} cannot come back: {}", queue, last_refusal);
  } while (pause_reinjection(stop));
}

class KafkaTransport final : public Transport {
 public:
  KafkaTransport(KafkaSettings settings, KafkaWriter writer)
      : settings_(std::move(settings)), writer_(std::move(writer)) {}

  ~KafkaTransport() override { reinjector_.request_stop(); }

  Traits traits() const override {
    // Without tiers the worker repeats a job in place, and keeps to its backoff.
    const bool has_tiers = !settings_.tiers.empty();
    return {.binding = Binding::Kafka, .can_retry = has_tiers, .can_back_off = !has_tiers};
  }

  Outcome<void> send_checked(std::string_view queue, std::span<const Parcel> parcels) override {
    std::vector<KafkaRecord> records;
    for (const Parcel& parcel : parcels) {
      Outcome<KafkaRecord> record = place_by_delay(queue, parcel, settings_.tiers);
      KOINE_TRY(record);
      if (!record->key) record->key = take_key(record->message);
      records.push_back(std::move(*record));
    }
    return writer_.write(records);
  }

  Outcome<std::optional<Delivery>> receive(std::string_view queue, Millis wait,
                                           std::size_t window) override {
    if (!reader_) KOINE_TRY(subscribe(std::string(queue)));
    is_in_bulk_ = window > 1;
    const Instant start_deadline = instant_now() + settings_.timeout;
    Instant deadline = instant_now() + wait;
    while (true) {
      const bool is_starting = reader_->is_starting() && instant_now() < start_deadline;
      auto delivery =
          reader_->poll(is_starting ? time_until(start_deadline) : time_until(deadline));
      if (!delivery || *delivery) return delivery;
      if (is_starting) deadline = instant_now() + wait;
      if (reader_->is_starting() && instant_now() < start_deadline) continue;
      if (instant_now() >= deadline) break;
    }
    if (reader_->has_ever_joined() || !reader_->is_starting()) return std::nullopt;
    return lost("the group {} has not let us join in time; one of its members may be busy",
                in_quotes(settings_.group));
  }

  Outcome<void> acknowledge(std::span<const Delivery> deliveries) override {
    if (deliveries.empty()) return {};
    if (!reader_) return expired();
    bool were_all_ours = true;
    for (const Delivery& delivery : deliveries) were_all_ours &= reader_->settle(delivery);
    // A run of quick jobs does not wait for a commit after each.
    KOINE_TRY(is_in_bulk_ && deliveries.size() == 1 ? reader_->commit_soon() : reader_->commit());
    return were_all_ours ? Outcome<void>() : expired();
  }

  Outcome<void> give_back(const Delivery& delivery) override {
    return reader_ ? reader_->give_back(delivery) : expired();
  }

  Outcome<void> retry(std::string_view queue, const Delivery& delivery,
                      const Parcel& next) override {
    if (settings_.tiers.empty())
      return unsupported("a retry on Kafka needs the URL's option `retry_tiers_ms`");
    if (!holds(delivery)) return expired();
    const std::int64_t attempts_before = attempts_of(delivery.parcel);
    Parcel counted = next;
    set_attempts(counted, attempts_before + 1);
    return succeed(delivery, place_by_attempts(queue, counted, attempts_before, settings_.tiers));
  }

  Outcome<void> dead_letter(std::string_view queue, const Delivery& delivery,
                            const Parcel& record) override {
    if (!holds(delivery)) return expired();
    return succeed(delivery, to_kafka_record(std::string(queue), record));
  }

 private:
  Outcome<void> subscribe(const std::string& queue) {
    auto reader = KafkaReader::connect(settings_, settings_.group, {queue});
    KOINE_TRY(reader);
    reader_ = std::move(*reader);
    if (!settings_.tiers.empty() && settings_.reinjects)
      reinjector_ = std::jthread(reinject_beside, settings_, queue);
    return {};
  }

  bool holds(const Delivery& delivery) const { return reader_ && reader_->holds(delivery); }

  Outcome<void> succeed(const Delivery& delivery, KafkaRecord successor) {
    if (!successor.key) successor.key = delivery.parcel.key;
    KOINE_TRY(writer_.write({&successor, 1}));
    return acknowledge({&delivery, 1});
  }

  KafkaSettings settings_;
  std::jthread reinjector_;
  KafkaWriter writer_;
  std::unique_ptr<KafkaReader> reader_;
  bool is_in_bulk_ = false;
};

}  // namespace

Outcome<std::unique_ptr<Transport>> open_kafka(const Url& url) {
  Outcome<KafkaSettings> settings = read_kafka_settings(url);
  KOINE_TRY(settings);
  Outcome<KafkaWriter> writer = KafkaWriter::connect(*settings);
  KOINE_TRY(writer);
  return std::make_unique<KafkaTransport>(std::move(*settings), std::move(*writer));
}

}  // namespace koine::sdk
