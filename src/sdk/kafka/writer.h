#pragma once

#include <map>
#include <span>

#include "sdk/kafka/client.h"
#include "sdk/kafka/record.h"

namespace koine::sdk {

/// An idempotent producer that waits for every replica in sync.
class KafkaWriter {
 public:
  [[nodiscard]] static Outcome<KafkaWriter> connect(const KafkaSettings& settings);

  /// Succeeds once the broker has confirmed them all. Within the timeout it outlasts a lost
  /// connection, and writes nothing twice.
  Outcome<void> write(std::span<const KafkaRecord> records);

 private:
  explicit KafkaWriter(std::unique_ptr<KafkaClient> client) : client_(std::move(client)) {}

  rd_kafka_resp_err_t enqueue(const KafkaRecord& record);
  /// Waits a little for delivery reports. Fails if no more are to be expected.
  Outcome<void> await_reports(Instant start);
  void note_failure(rd_kafka_resp_err_t code, std::string_view topic);

  std::unique_ptr<KafkaClient> client_;
  std::map<std::string, KafkaTopic> topics_;
  std::size_t unreported_count_ = 0;
  std::optional<Fault> first_failure_;
  bool has_warned_ = false;
};

}  // namespace koine::sdk
