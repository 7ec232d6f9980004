#include "sdk/kafka/tiers.h"

#include <algorithm>
#include <limits>

#include "envelope/binding.h"

namespace koine::sdk {
namespace {

constexpr const char* origin_header = "bq-original-topic";

KafkaRecord parked(std::string_view queue, const Parcel& parcel, std::size_t tier, Millis delay) {
  KafkaRecord record = to_kafka_record(tier_topic(queue, tier), parcel);
  // The wait is counted from the record's timestamp.
  record.message.timestamp.reset();
  overlay(record.message.headers, {{envelope::delay_header, {std::to_string(delay.count())}},
                                   {origin_header, {std::string(queue)}}});
  return record;
}

std::optional<Envelope> job_in(std::string_view body) {
  auto decoded = envelope::decode(body);
  if (!decoded || decoded->envelope.meta.schema_version.value_or(envelope::supported_version) !=
                      envelope::supported_version) {
    return std::nullopt;
  }
  return std::move(decoded->envelope);
}

}  // namespace

std::string tier_topic(std::string_view queue, std::size_t tier) {
  return fmt::format("{}.retry.{}", queue, tier + 1);
}

Outcome<KafkaRecord> place_by_delay(std::string_view queue, const Parcel& parcel,
                                    std::span<const Millis> tiers) {
  if (parcel.delay <= Millis::zero()) return to_kafka_record(std::string(queue), parcel);
  if (tiers.empty()) return unsupported("a delay on Kafka needs the URL's option `retry_tiers_ms`");
  const auto tier = std::ranges::lower_bound(tiers, parcel.delay);
  if (tier == tiers.end()) {
    return unsupported("a delay of {} ms is longer than the last retry tier, of {} ms",
                       parcel.delay.count(), tiers.back().count());
  }
  return parked(queue, parcel, tier - tiers.begin(), parcel.delay);
}

std::int64_t attempts_of(const Parcel& parcel) {
  std::optional<std::int64_t> attempts =
      envelope::read_labels(parcel.properties, Binding::Kafka).attempts;
  if (!attempts) attempts = job_in(parcel.body).value_or(Envelope()).attempts;
  return std::clamp<std::int64_t>(*attempts, 0, std::numeric_limits<std::int32_t>::max() - 1);
}

void set_attempts(Parcel& parcel, std::int64_t attempts) {
  envelope::project(parcel.properties, nullptr, {.attempts = attempts}, Binding::Kafka);
  std::optional<Envelope> job = job_in(parcel.body);
  if (!job || job->attempts == attempts) return;
  job->attempts = attempts;
  // Should that fail, the header is what counts.
  if (auto body = envelope::encode(*job)) parcel.body = std::move(*body);
}

KafkaRecord place_by_attempts(std::string_view queue, const Parcel& parcel,
                              std::int64_t attempts_before, std::span<const Millis> tiers) {
  const std::size_t tier = std::min<std::size_t>(attempts_before, tiers.size() - 1);
  return parked(queue, parcel, tier, tiers[tier]);
}

KafkaRecord released(std::string_view queue, const Parcel& parcel) {
  const Value* const origin = find_field(parcel.properties.headers, origin_header);
  const std::string topic = origin != nullptr ? to_text(*origin).value_or("") : "";
  KafkaRecord record = to_kafka_record(topic.empty() ? std::string(queue) : topic, parcel);
  record.message.timestamp.reset();
  std::erase_if(record.message.headers, [](const Field& header) {
    return header.name == envelope::delay_header || header.name == origin_header;
  });
  return record;
}

}  // namespace koine::sdk
