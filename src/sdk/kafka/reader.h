#pragma once

#include <vector>

#include "sdk/kafka/client.h"
#include "sdk/kafka/ledger.h"
#include "sdk/transport/parcel.h"

namespace koine::sdk {

/// What a `Delivery` from Kafka holds as its receipt.
struct KafkaReceipt {
  KafkaPlace place;
  /// By the producer's clock or the broker's, as the topic is set.
  std::optional<WallTime> timestamp;
};

[[nodiscard]] inline const KafkaReceipt& kafka_receipt(const Delivery& delivery) {
  return std::any_cast<const KafkaReceipt&>(delivery.receipt);
}

/// A member of a consumer group. It takes part in a rebalance only within `poll`, so a partition
/// does not change hands while its record is being worked on. It creates no topic, and reads each
/// from when it exists.
class KafkaReader {
 public:
  [[nodiscard]] static Outcome<std::unique_ptr<KafkaReader>> connect(
      const KafkaSettings& settings, const std::string& group, std::vector<std::string> topics);

  KafkaReader(std::unique_ptr<KafkaClient> client, std::vector<std::string> topics);
  KafkaReader(const KafkaReader&) = delete;
  KafkaReader& operator=(const KafkaReader&) = delete;
  /// Commits what has been settled, and leaves the group.
  ~KafkaReader();

  /// May give nothing well before `wait` is over.
  Outcome<std::optional<Delivery>> poll(Millis wait);

  /// Whether finding nothing says nothing yet: the group is forming, or a first fetch is out.
  [[nodiscard]] bool is_starting() const;
  [[nodiscard]] bool has_ever_joined() const { return has_ever_joined_; }

  [[nodiscard]] bool holds(const Delivery& delivery) const {
    return ledger_.holds(kafka_receipt(delivery).place);
  }
  /// False if it is no longer ours. The broker learns of it with the next commit.
  bool settle(const Delivery& delivery) { return ledger_.settle(kafka_receipt(delivery).place); }
  /// Seeks back to it. Those after it that are held or settled do not come again.
  Outcome<void> give_back(const Delivery& delivery);

  /// Returns once the broker has all that can be committed. `Expired` if a rebalance was first.
  Outcome<void> commit();
  /// Starts a commit unless one is under way. `poll` sees to the rest.
  Outcome<void> commit_soon();

  /// A pause ends with a rebalance too.
  void set_paused(const KafkaPartition& partition, bool is_paused);

 private:
  Outcome<void> look_for_topics();
  Outcome<void> rebalance(rd_kafka_event_t* event);
  Outcome<void> take_error(rd_kafka_event_t* event);
  std::optional<Delivery> take_record(const rd_kafka_message_t& record);
  Outcome<void> start_commit();
  Outcome<void> finish_commit(Millis wait);

  std::unique_ptr<KafkaClient> client_;
  KafkaQueue events_;
  KafkaQueue commit_answers_;
  std::vector<std::string> topics_;
  std::set<std::string> subscribed_;
  Instant look_at_{};
  bool is_joining_ = false;
  bool has_ever_joined_ = false;
  /// Assigned or sought, and neither a record nor its end has come yet.
  std::set<KafkaPartition> unheard_;
  Instant unheard_since_{};
  std::set<KafkaPartition> paused_;
  OffsetLedger ledger_;
  /// Empty unless a commit is under way.
  OffsetLedger::Offsets committing_;
  rd_kafka_resp_err_t last_warned_ = RD_KAFKA_RESP_ERR_NO_ERROR;
};

}  // namespace koine::sdk
