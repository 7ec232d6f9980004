#pragma once

#include "sdk/kafka/handles.h"
#include "sdk/transport/parcel.h"

// Parcels as Kafka's records, and back.

namespace koine::sdk {

/// A record that is to be written.
struct KafkaRecord {
  std::string topic;
  std::optional<std::string> key;
  /// Its body is borrowed. Without a timestamp, the record gets the time when it is written.
  Message message;
};

/// Borrows the parcel's body, and takes no notice of its delay.
[[nodiscard]] KafkaRecord to_kafka_record(std::string topic, const Parcel& parcel);

[[nodiscard]] KafkaHeaders to_kafka_headers(const Message& message);

[[nodiscard]] Parcel from_kafka_message(const rd_kafka_message_t& record);

}  // namespace koine::sdk
