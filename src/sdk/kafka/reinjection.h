#pragma once

#include <deque>
#include <stop_token>

#include "sdk/kafka/reader.h"
#include "sdk/kafka/writer.h"

namespace koine::sdk {

/// Reads the tiers of some queues, and writes each record back once it has waited there.
class Reinjection {
 public:
  Reinjection(const KafkaSettings& settings, std::span<const std::string> queues);

  /// Connects, and works until it is stopped or something fails. It may be called again.
  Outcome<void> run(const std::stop_token& stop);

  [[nodiscard]] std::size_t moved_count() const { return moved_count_; }
  /// Whether the last `run` got as far as a broker.
  [[nodiscard]] bool was_connected() const { return was_connected_; }

 private:
  struct Tier {
    std::string queue;
    Millis delay;
  };

  /// The records of one partition that have been read and are not due, oldest first.
  struct Line {
    std::deque<Delivery> records;
    std::deque<Instant> due_times;
    std::size_t size = 0;
    bool is_refused = false;
  };

  void add(Delivery delivery, KafkaReader& reader);
  Outcome<void> release_due(Line& line, KafkaReader& reader, KafkaWriter& writer);
  [[nodiscard]] Instant next_due() const;

  KafkaSettings settings_;
  /// By topic.
  std::map<std::string, Tier> tiers_;
  std::map<KafkaPartition, Line> lines_;
  std::size_t moved_count_ = 0;
  bool was_connected_ = false;
};

/// Waits before the next `run`. False if it was stopped meanwhile.
bool pause_reinjection(const std::stop_token& stop);

}  // namespace koine::sdk
