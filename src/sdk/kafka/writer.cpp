#include "sdk/kafka/writer.h"

#include "base/text.h"
#include "sdk/transport/ambient.h"
#include "sdk/transport/warning.h"

namespace koine::sdk {
namespace {

constexpr std::size_t topic_handle_count_max = 1024;
constexpr Millis report_wait{100};
/// A connection that was closed for being idle is back before this, and is not worth a warning.
constexpr Millis quiet_reconnection{500};
constexpr Millis topic_creation_wait_max{5000};

}  // namespace

Outcome<KafkaWriter> KafkaWriter::connect(const KafkaSettings& settings) {
  const Millis creation_wait = std::min(settings.timeout / 2, topic_creation_wait_max);
  auto client = KafkaClient::connect(
      RD_KAFKA_PRODUCER,
      {{"acks", "all"},
       {"enable.idempotence", "true"},
       {"linger.ms", "0"},
       // As Java's client and Koine place a key.
       {"partitioner", "murmur2_random"},
       // The topic's own limit decides.
       {"message.max.bytes", "100000000"},
       {"message.timeout.ms", std::to_string(settings.timeout.count())},
       {"topic.metadata.propagation.max.ms", std::to_string(creation_wait.count())}},
      settings);
  KOINE_TRY(client);
  return KafkaWriter(std::move(*client));
}

Outcome<void> KafkaWriter::write(std::span<const KafkaRecord> records) {
  const Instant start = instant_now();
  first_failure_.reset();
  while (!records.empty() && !first_failure_) {
    const rd_kafka_resp_err_t code = enqueue(records.front());
    if (code == RD_KAFKA_RESP_ERR__QUEUE_FULL) {
      KOINE_TRY(await_reports(start));
    } else if (code != RD_KAFKA_RESP_ERR_NO_ERROR) {
      note_failure(code, records.front().topic);
    } else {
      ++unreported_count_;
      records = records.subspan(1);
    }
  }
  while (unreported_count_ > 0) KOINE_TRY(await_reports(start));
  if (!first_failure_) return {};
  // librdkafka would go on refusing a topic that has been made meanwhile.
  topics_.clear();
  return *first_failure_;
}

rd_kafka_resp_err_t KafkaWriter::enqueue(const KafkaRecord& record) {
  if (record.topic.find('\0') != std::string::npos) return RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION;
  if (topics_.size() > topic_handle_count_max) topics_.clear();
  // With a handle, a new topic is looked up at once. By name it would be within a second.
  KafkaTopic& topic = topics_[record.topic];
  if (!topic) topic.reset(rd_kafka_topic_new(client_->handle(), record.topic.c_str(), nullptr));
  if (!topic) return rd_kafka_last_error();

  const Message& message = record.message;
  const bool is_null = message.body_kind == BodyKind::Null && message.body.empty();
  KafkaHeaders headers = to_kafka_headers(message);
  const rd_kafka_resp_err_t code = rd_kafka_producev(
      client_->handle(), RD_KAFKA_VTYPE_RKT, topic.get(), RD_KAFKA_VTYPE_MSGFLAGS,
      RD_KAFKA_MSG_F_COPY, RD_KAFKA_VTYPE_VALUE, is_null ? nullptr : message.body.data(),
      message.body.size(), RD_KAFKA_VTYPE_KEY, record.key ? record.key->data() : nullptr,
      record.key ? record.key->size() : 0, RD_KAFKA_VTYPE_TIMESTAMP,
      std::int64_t{message.timestamp.value_or(wall_now()).time_since_epoch().count()},
      RD_KAFKA_VTYPE_HEADERS, headers.get(), RD_KAFKA_VTYPE_END);
  // The record has taken them over.
  if (code == RD_KAFKA_RESP_ERR_NO_ERROR) std::ignore = headers.release();
  return code;
}

Outcome<void> KafkaWriter::await_reports(Instant start) {
  const Instant deadline = start + client_->timeout();
  if (const KafkaEvent event = client_->poll(std::min(report_wait, time_until(deadline)))) {
    while (const rd_kafka_message_t* report = rd_kafka_event_message_next(event.get())) {
      --unreported_count_;
      if (report->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
        note_failure(report->err, rd_kafka_topic_name(report->rkt));
      } else {
        client_->note_answer();
        has_warned_ = false;
      }
    }
    return {};
  }
  Outcome<void> verdict = client_->verdict();
  if (verdict && instant_now() >= deadline) verdict = client_->give_up();
  // What the caller is told has failed must not be written later, if that can be helped.
  if (!verdict)
    rd_kafka_purge(client_->handle(), RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
  if (verdict && client_->seems_cut_off() && instant_now() - start > quiet_reconnection &&
      !std::exchange(has_warned_, true)) {
    warn("{}; reconnecting", client_->no_answer().message);
  }
  return verdict;
}

void KafkaWriter::note_failure(rd_kafka_resp_err_t code, std::string_view topic) {
  if (!first_failure_) first_failure_ = client_->to_fault(code, "write to " + in_quotes(topic));
}

}  // namespace koine::sdk
