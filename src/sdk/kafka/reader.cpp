#include "sdk/kafka/reader.h"

#include <span>

#include "base/text.h"
#include "message/text_headers.h"
#include "sdk/kafka/record.h"
#include "sdk/transport/ambient.h"
#include "sdk/transport/warning.h"

namespace koine::sdk {
namespace {

/// How soon a lost broker, or the answer to a commit, is noticed.
constexpr Millis reader_wait_max{100};
constexpr Millis look_period_while_idle{200};
constexpr Millis look_period{1000};
constexpr Millis first_fetch_wait_max{5000};

KafkaPartitions no_partitions() { return KafkaPartitions(rd_kafka_topic_partition_list_new(0)); }

rd_kafka_topic_partition_t& add_to(const KafkaPartitions& list, const KafkaPartition& partition) {
  return *rd_kafka_topic_partition_list_add(list.get(), partition.topic.c_str(), partition.number);
}

std::span<const rd_kafka_topic_partition_t> items_of(const rd_kafka_topic_partition_list_t* list) {
  if (list == nullptr) return {};
  return {list->elems, static_cast<std::size_t>(list->cnt)};
}

bool is_overtaken_by_rebalance(rd_kafka_resp_err_t code) {
  return code == RD_KAFKA_RESP_ERR_REBALANCE_IN_PROGRESS ||
         code == RD_KAFKA_RESP_ERR_ILLEGAL_GENERATION ||
         code == RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID || code == RD_KAFKA_RESP_ERR__ASSIGNMENT_LOST;
}

Outcome<void> unless_expired(const Outcome<void>& outcome) {
  return !outcome && outcome.error().kind == Fault::Kind::Expired ? Outcome<void>() : outcome;
}

rd_kafka_resp_err_t change_assignment(rd_kafka_t* handle, bool is_gain,
                                      const rd_kafka_topic_partition_list_t* partitions) {
  if (std::string_view(rd_kafka_rebalance_protocol(handle)) != "COOPERATIVE")
    return rd_kafka_assign(handle, is_gain ? partitions : nullptr);
  const KafkaError error(is_gain ? rd_kafka_incremental_assign(handle, partitions)
                                 : rd_kafka_incremental_unassign(handle, partitions));
  return rd_kafka_error_code(error.get());
}

}  // namespace

Outcome<std::unique_ptr<KafkaReader>> KafkaReader::connect(const KafkaSettings& settings,
                                                           const std::string& group,
                                                           std::vector<std::string> topics) {
  auto client = KafkaClient::connect(RD_KAFKA_CONSUMER,
                                     {{"group.id", group},
                                      {"enable.auto.commit", "false"},
                                      {"auto.offset.reset", "earliest"},
                                      {"enable.partition.eof", "true"},
                                      {"fetch.wait.max.ms", "250"},
                                      {"queued.max.messages.kbytes", "16384"},
                                      // A member learns of a rebalance by its next heartbeat.
                                      {"heartbeat.interval.ms", "500"},
                                      {"session.timeout.ms", "10000"},
                                      // The longest that a job may run.
                                      {"max.poll.interval.ms", "1800000"}},
                                     settings);
  KOINE_TRY(client);
  return std::make_unique<KafkaReader>(std::move(*client), std::move(topics));
}

KafkaReader::KafkaReader(std::unique_ptr<KafkaClient> client, std::vector<std::string> topics)
    : client_(std::move(client)),
      events_(rd_kafka_queue_get_consumer(client_->handle())),
      commit_answers_(rd_kafka_queue_new(client_->handle())),
      topics_(std::move(topics)) {}

KafkaReader::~KafkaReader() {
  if (client_->seems_cut_off()) return;
  if (const Outcome<void> outcome = commit(); !outcome)
    warn("some records that were settled will come again: {}", outcome.error().message);
}

Outcome<std::optional<Delivery>> KafkaReader::poll(Millis wait) {
  KOINE_TRY(commit_soon());
  if (subscribed_.size() < topics_.size() && instant_now() >= look_at_)
    KOINE_TRY(look_for_topics());
  const KafkaEvent event(
      rd_kafka_queue_poll(events_.get(), kafka_wait(std::min(wait, reader_wait_max))));
  switch (rd_kafka_event_type(event.get())) {
    case RD_KAFKA_EVENT_FETCH: return take_record(*rd_kafka_event_message_next(event.get()));
    case RD_KAFKA_EVENT_REBALANCE: KOINE_TRY(rebalance(event.get())); break;
    case RD_KAFKA_EVENT_ERROR: KOINE_TRY(take_error(event.get())); break;
    default: KOINE_TRY(client_->check());
  }
  return std::nullopt;
}

bool KafkaReader::is_starting() const {
  return is_joining_ ||
         (!unheard_.empty() && instant_now() < unheard_since_ + first_fetch_wait_max);
}

// By itself, librdkafka would look for a missing topic only every five minutes.
Outcome<void> KafkaReader::look_for_topics() {
  const std::size_t count_before = subscribed_.size();
  for (const std::string& name : topics_) {
    if (subscribed_.contains(name)) continue;
    const std::string deed = "read " + in_quotes(name);
    // librdkafka would take a name that starts so for a pattern.
    if (name.starts_with('^') || name.find('\0') != std::string::npos)
      return client_->to_fault(RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION, deed);
    const KafkaTopic topic(rd_kafka_topic_new(client_->handle(), name.c_str(), nullptr));
    if (!topic) return client_->to_fault(rd_kafka_last_error(), deed);
    const Outcome<KafkaMetadata> metadata = client_->metadata(topic.get());
    KOINE_TRY(metadata);
    if ((*metadata)->topic_cnt != 1) continue;
    const rd_kafka_resp_err_t code = (*metadata)->topics->err;
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR)
      subscribed_.insert(name);
    else if (code != RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART &&
             code != RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE)
      return client_->to_fault(code, deed);
  }
  look_at_ = instant_now() + (subscribed_.empty() ? look_period_while_idle : look_period);
  if (subscribed_.size() == count_before) return {};

  const KafkaPartitions list = no_partitions();
  for (const std::string& name : subscribed_) add_to(list, {name, RD_KAFKA_PARTITION_UA});
  const rd_kafka_resp_err_t code = rd_kafka_subscribe(client_->handle(), list.get());
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) return client_->to_fault(code, "subscribe");
  is_joining_ = true;
  return {};
}

Outcome<void> KafkaReader::rebalance(rd_kafka_event_t* event) {
  const bool is_gain = rd_kafka_event_error(event) == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
  const rd_kafka_topic_partition_list_t* const partitions =
      rd_kafka_event_topic_partition_list(event);
  const bool can_commit = !is_gain && rd_kafka_assignment_lost(client_->handle()) == 0;
  // The event must be answered whatever becomes of the commit.
  Outcome<void> committed = can_commit ? unless_expired(commit()) : Outcome<void>();
  for (const rd_kafka_topic_partition_t& item : items_of(partitions)) {
    const KafkaPartition partition{item.topic, item.partition};
    set_paused(partition, false);
    ledger_.forget(partition);
    if (is_gain)
      unheard_.insert(partition);
    else
      unheard_.erase(partition);
  }
  is_joining_ = !is_gain && !subscribed_.empty();
  has_ever_joined_ = true;
  unheard_since_ = instant_now();
  const rd_kafka_resp_err_t code = change_assignment(client_->handle(), is_gain, partitions);
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) return client_->to_fault(code, "follow a rebalance");
  return committed;
}

Outcome<void> KafkaReader::take_error(rd_kafka_event_t* event) {
  const rd_kafka_resp_err_t code = rd_kafka_event_error(event);
  if (code == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
    const KafkaOwner<rd_kafka_topic_partition_t, rd_kafka_topic_partition_destroy> at(
        rd_kafka_event_topic_partition(event));
    if (at) unheard_.erase({at->topic, at->partition});
    return {};
  }
  Fault fault = client_->to_fault(code, "read " + in_quotes(topics_.front()));
  // A topic has been deleted. A new reader waits for it to come back.
  if (code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART || code == RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC ||
      code == RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION || rd_kafka_event_error_is_fatal(event) != 0) {
    return lost("{}", fault.message);
  }
  // librdkafka would go on after a batch that it cannot read, and the next commit would lose it.
  if (code == RD_KAFKA_RESP_ERR__BAD_COMPRESSION || code == RD_KAFKA_RESP_ERR__BAD_MSG ||
      code == RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED) {
    fault.kind = Fault::Kind::Refused;
  }
  if (fault.kind == Fault::Kind::Refused) return fault;
  KOINE_TRY(client_->check());
  if (std::exchange(last_warned_, code) != code)
    warn("Kafka: {}", rd_kafka_event_error_string(event));
  return {};
}

std::optional<Delivery> KafkaReader::take_record(const rd_kafka_message_t& record) {
  const KafkaPartition partition{rd_kafka_topic_name(record.rkt), record.partition};
  std::optional<KafkaPlace> place = ledger_.hand_out(partition, record.offset);
  if (!place) return std::nullopt;
  unheard_.erase(partition);
  last_warned_ = RD_KAFKA_RESP_ERR_NO_ERROR;
  return Delivery{
      .parcel = from_kafka_message(record),
      .receipt = KafkaReceipt{std::move(*place),
                              as_timestamp(rd_kafka_message_timestamp(&record, nullptr))}};
}

Outcome<void> KafkaReader::give_back(const Delivery& delivery) {
  if (!holds(delivery)) return expired();
  const KafkaPlace& place = kafka_receipt(delivery).place;
  if (!ledger_.give_back(place)) return {};
  unheard_.insert(place.partition);
  unheard_since_ = instant_now();
  const KafkaPartitions list = no_partitions();
  add_to(list, place.partition).offset = place.offset;
  const KafkaError error(
      rd_kafka_seek_partitions(client_->handle(), list.get(), kafka_wait(client_->timeout())));
  const rd_kafka_resp_err_t code = error ? rd_kafka_error_code(error.get()) : list->elems->err;
  // A new reader starts from the last commit, which is not past this record.
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) return lost("could not seek: {}", rd_kafka_err2str(code));
  return {};
}

Outcome<void> KafkaReader::commit() {
  const Instant deadline = instant_now() + client_->timeout();
  while (true) {
    KOINE_TRY(start_commit());
    if (committing_.empty()) return {};
    KOINE_TRY(finish_commit(reader_wait_max));
    if (committing_.empty()) continue;
    KOINE_TRY(client_->check());
    if (instant_now() >= deadline) return client_->give_up();
  }
}

Outcome<void> KafkaReader::commit_soon() {
  KOINE_TRY(unless_expired(finish_commit({})));
  return start_commit();
}

Outcome<void> KafkaReader::start_commit() {
  if (!committing_.empty()) return {};
  OffsetLedger::Offsets due = ledger_.due();
  if (due.empty()) return {};
  const KafkaPartitions list = no_partitions();
  for (const auto& [partition, offset] : due) add_to(list, partition).offset = offset;
  const rd_kafka_resp_err_t code =
      rd_kafka_commit_queue(client_->handle(), list.get(), commit_answers_.get(), nullptr, nullptr);
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) return client_->to_fault(code, "commit");
  committing_ = std::move(due);
  return {};
}

Outcome<void> KafkaReader::finish_commit(Millis wait) {
  if (committing_.empty()) return {};
  const KafkaEvent answer(rd_kafka_queue_poll(commit_answers_.get(), kafka_wait(wait)));
  if (!answer) return {};
  const OffsetLedger::Offsets offsets = std::exchange(committing_, {});
  rd_kafka_resp_err_t code = rd_kafka_event_error(answer.get());
  for (const auto& item : items_of(rd_kafka_event_topic_partition_list(answer.get()))) {
    if (code == RD_KAFKA_RESP_ERR_NO_ERROR) code = item.err;
  }
  if (is_overtaken_by_rebalance(code)) return expired();
  if (code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) return lost("the topic has been deleted");
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) return client_->to_fault(code, "commit");
  ledger_.note_committed(offsets);
  return {};
}

void KafkaReader::set_paused(const KafkaPartition& partition, bool is_paused) {
  if (is_paused ? !paused_.insert(partition).second : paused_.erase(partition) == 0) return;
  const KafkaPartitions list = no_partitions();
  add_to(list, partition);
  (is_paused ? rd_kafka_pause_partitions : rd_kafka_resume_partitions)(client_->handle(),
                                                                       list.get());
}

}  // namespace koine::sdk
