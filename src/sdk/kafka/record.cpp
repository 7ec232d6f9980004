#include "sdk/kafka/record.h"

#include "message/text_headers.h"
#include "sdk/transport/ambient.h"

namespace koine::sdk {
namespace {

/// Kafka refuses a record from far in the future, and a job's clock must not keep it from its
/// dead-letter queue.
constexpr Millis timestamp_lead_max = std::chrono::minutes(1);

std::string_view bytes_at(const void* start, std::size_t size) {
  return {static_cast<const char*>(start), size};
}

}  // namespace

KafkaRecord to_kafka_record(std::string topic, const Parcel& parcel) {
  KafkaRecord record{std::move(topic), parcel.key, parcel.properties};
  record.message.body = parcel.body;
  if (record.message.timestamp > wall_now() + timestamp_lead_max) record.message.timestamp.reset();
  return record;
}

KafkaHeaders to_kafka_headers(const Message& message) {
  KafkaHeaders headers(rd_kafka_headers_new(message.headers.size()));
  for_each_text_header(message, [&](std::string_view name, std::optional<ByteView> value) {
    rd_kafka_header_add(headers.get(), name.data(), std::ssize(name),
                        value ? value->data() : nullptr, value ? std::ssize(*value) : 0);
  });
  return headers;
}

Parcel from_kafka_message(const rd_kafka_message_t& record) {
  Parcel parcel{.body = std::string(bytes_at(record.payload, record.len))};
  Message& message = parcel.properties;
  message.persistent = true;
  if (record.payload == nullptr) message.body_kind = BodyKind::Null;
  if (record.key != nullptr) parcel.key = bytes_at(record.key, record.key_len);
  rd_kafka_timestamp_type_t clock{};
  const std::int64_t timestamp = rd_kafka_message_timestamp(&record, &clock);
  if (clock == RD_KAFKA_TIMESTAMP_CREATE_TIME) message.timestamp = as_timestamp(timestamp);

  rd_kafka_headers_t* headers = nullptr;
  if (rd_kafka_message_headers(&record, &headers) != RD_KAFKA_RESP_ERR_NO_ERROR) return parcel;
  for (std::size_t index = 0; index < rd_kafka_header_cnt(headers); ++index) {
    const char* name = nullptr;
    const void* value = nullptr;
    std::size_t size = 0;
    rd_kafka_header_get_all(headers, index, &name, &value, &size);
    if (value == nullptr)
      message.headers.push_back({name, {}});
    else
      add_untyped_header(message, name, bytes_at(value, size));
  }
  return parcel;
}

}  // namespace koine::sdk
