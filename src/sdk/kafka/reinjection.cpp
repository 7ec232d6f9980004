#include "sdk/kafka/reinjection.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "sdk/kafka/tiers.h"
#include "sdk/transport/ambient.h"
#include "sdk/transport/warning.h"

namespace koine::sdk {
namespace {

// A partition whose line has reached either of these is paused until the line is empty.
constexpr std::size_t line_length_max = 500;
constexpr std::size_t line_size_max = mebibyte;

constexpr Millis reinjection_pause{1000};

}  // namespace

Reinjection::Reinjection(const KafkaSettings& settings, std::span<const std::string> queues)
    : settings_(settings) {
  for (const std::string& queue : queues) {
    for (std::size_t tier = 0; tier < settings.tiers.size(); ++tier)
      tiers_[tier_topic(queue, tier)] = {queue, settings.tiers[tier]};
  }
}

Outcome<void> Reinjection::run(const std::stop_token& stop) {
  was_connected_ = false;
  lines_.clear();
  std::vector<std::string> topics;
  topics.reserve(tiers_.size());
  for (const auto& [topic, tier] : tiers_) topics.push_back(topic);
  Outcome<KafkaWriter> writer = KafkaWriter::connect(settings_);
  KOINE_TRY(writer);
  const auto connected = KafkaReader::connect(settings_, settings_.reinject_group, topics);
  KOINE_TRY(connected);
  KafkaReader& reader = **connected;
  was_connected_ = true;

  while (!stop.stop_requested()) {
    // All that is at hand is read first, so that a backlog is written in batches.
    Millis wait = time_until(next_due());
    for (std::size_t count = 0; count < line_length_max; ++count) {
      Outcome<std::optional<Delivery>> delivery = reader.poll(std::exchange(wait, {}));
      KOINE_TRY(delivery);
      if (!*delivery) break;
      add(std::move(**delivery), reader);
    }
    std::erase_if(lines_, [&reader](const auto& entry) {
      return entry.second.records.empty() || !reader.holds(entry.second.records.front());
    });
    for (auto& [partition, line] : lines_) {
      KOINE_TRY(release_due(line, reader, *writer));
      if (line.records.empty()) reader.set_paused(partition, false);
    }
  }
  return {};
}

void Reinjection::add(Delivery delivery, KafkaReader& reader) {
  const KafkaReceipt receipt = kafka_receipt(delivery);
  const KafkaPartition& partition = receipt.place.partition;
  const Millis delay = tiers_.at(partition.topic).delay;
  // A producer's clock that is ahead must not keep a record for longer than its tier.
  const WallTime now = wall_now();
  const Millis left = std::clamp(receipt.timestamp.value_or(now) + delay - now, Millis(), delay);

  Line& line = lines_[partition];
  if (!line.records.empty() && !reader.holds(line.records.front())) line = {};
  line.size += delivery.parcel.body.size();
  line.records.push_back(std::move(delivery));
  line.due_times.push_back(instant_now() + left);
  if (line.records.size() >= line_length_max || line.size >= line_size_max)
    reader.set_paused(partition, true);
}

Outcome<void> Reinjection::release_due(Line& line, KafkaReader& reader, KafkaWriter& writer) {
  const std::string topic = kafka_receipt(line.records.front()).place.partition.topic;
  // After a refusal they go singly, so that those around the refused one are not written each time.
  const std::size_t count_max = line.is_refused ? 1 : line.records.size();
  std::vector<KafkaRecord> due;
  for (std::size_t at = 0; at < count_max && line.due_times[at] <= instant_now(); ++at)
    due.push_back(released(tiers_.at(topic).queue, line.records[at].parcel));
  if (due.empty()) return {};

  if (Outcome<void> written = writer.write(due); !written) {
    if (written.error().kind != Fault::Kind::Refused) return written;
    if (!std::exchange(line.is_refused, true))
      warn("a record stays in {}, and holds up those behind it: {}", topic,
           written.error().message);
    line.due_times.front() = instant_now() + reinjection_pause;
    return {};
  }
  for (std::size_t count = 0; count < due.size(); ++count) {
    reader.settle(line.records.front());
    line.size -= line.records.front().parcel.body.size();
    line.records.pop_front();
    line.due_times.pop_front();
  }
  moved_count_ += due.size();
  return reader.commit_soon();
}

Instant Reinjection::next_due() const {
  Instant due = instant_now() + reinjection_pause;
  for (const auto& [partition, line] : lines_) {
    if (!line.due_times.empty()) due = std::min(due, line.due_times.front());
  }
  return due;
}

bool pause_reinjection(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, reinjection_pause, [] { return false; });
  return !stop.stop_requested();
}

}  // namespace koine::sdk
