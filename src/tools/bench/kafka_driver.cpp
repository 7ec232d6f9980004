#include <deque>

#include "base/ambient.h"
#include "tools/bench/driver.h"
#include "tools/bench/framed_link.h"
#include "wire/kafka/log_requests.h"
#include "wire/kafka/record_batch.h"
#include "wire/kafka/session_requests.h"
#include "wire/kafka/topic_requests.h"

namespace koine::bench {
namespace {

constexpr std::int32_t kafka_timeout_ms = 30'000;

Result<void> kafka_outcome(std::string_view request, kafka::ErrorCode code,
                           std::optional<std::string_view> message = std::nullopt) {
  if (code == kafka::ErrorCode::None) return {};
  return broker_error(fmt::format("{} failed with Kafka's error {}{}{}", request,
                                  static_cast<int>(code), message ? ": " : "",
                                  message.value_or("")));
}

/// What a response says of the run's one partition.
template <typename Partition>
Result<Partition> only_partition(const kafka::Topics<Partition>& topics) {
  if (topics.size() != 1 || topics[0].partitions.size() != 1) return unreadable(Protocol::Kafka);
  return topics[0].partitions[0];
}

/// Each request goes in the latest version that `wire/kafka` has. Responses come in order.
class KafkaLink final : public FramedLink<ByteView> {
 public:
  using FramedLink::FramedLink;

  template <typename Request>
  void send(Request request) {
    const std::size_t start = output_.size();
    kafka::RequestHeader header{Request::api.key, Request::api.version_max, 0, "koine-bench"};
    kafka::Writer(output_, header.version)(std::int32_t{0}, header, request);
    store_big_endian(output_.data() + start, static_cast<std::int32_t>(output_.size() - start - 4));
  }

  template <typename Response>
  static Result<Response> parse(ByteView frame, kafka::Api api) {
    std::int32_t correlation_id = 0;
    Response response;
    kafka::Reader reader(frame, api.version_max);
    reader(correlation_id, response);
    if (!reader.ok()) return unreadable(Protocol::Kafka);
    return response;
  }

  template <typename Response, typename Request>
  Result<Response> call(Request request) {
    send(std::move(request));
    const Result<ByteView> frame = await();
    KOINE_TRY(frame);
    return parse<Response>(*frame, Request::api);
  }

  Result<void> log_in(const Url& url) {
    if (!url.has_credentials) return {};
    const auto shaken = call<kafka::SaslHandshakeResponse>(kafka::SaslHandshakeRequest{"PLAIN"});
    KOINE_TRY(shaken);
    KOINE_TRY(kafka_outcome("SaslHandshake", shaken->error));
    const std::string token = '\0' + url.user + '\0' + url.password;
    const auto answer =
        call<kafka::SaslAuthenticateResponse>(kafka::SaslAuthenticateRequest{{token}});
    KOINE_TRY(answer);
    return kafka_outcome("SaslAuthenticate", answer->error, answer->message);
  }

  Result<void> check_one_partition(std::string_view topic) {
    const auto metadata = call<kafka::MetadataResponse>(
        kafka::MetadataRequest{.topics = std::vector{topic}, .may_create = false});
    KOINE_TRY(metadata);
    if (metadata->topics.size() != 1) return unreadable(Protocol::Kafka);
    KOINE_TRY(kafka_outcome("Metadata", metadata->topics[0].error));
    if (metadata->topics[0].partitions.size() == 1) return {};
    return Failure{"the topic has several partitions; name one that has one"};
  }

 private:
  Taken take() override { return take_sized(); }
};

/// Pipelines uncompressed batches with `acks=all`, or with `acks=0` if it wants no confirms.
class KafkaPublisher final : public PublisherOver<KafkaLink> {
 public:
  using PublisherOver::PublisherOver;

  Result<void> on_readable() override {
    return connection().read([this](ByteView frame, Instant now) { return on_frame(frame, now); });
  }

  /// Any answer shows that the broker has read all before it.
  Result<void> close() override { return connection().check_one_partition(context_.queue()); }

 private:
  void write_batch() override {
    const WallTime time = wall_now();
    records_.clear();
    kafka::BatchWriter batch(records_);
    std::int64_t count = 0;
    while (has_next(records_.size())) {
      batch.add(count++, {.timestamp = time.time_since_epoch().count(), .value = next_body()});
    }
    batch.finish(0, count);
    connection().send(
        kafka::ProduceRequest{.acks = static_cast<std::int16_t>(wants_confirms() ? -1 : 0),
                              .timeout_ms = kafka_timeout_ms,
                              .topics = {{context_.queue(), {{0, {records_.view()}}}}}});
    if (wants_confirms()) last_tags_.push_back(sent());
  }

  Result<void> on_frame(ByteView frame, Instant now) {
    if (last_tags_.empty()) return unreadable(Protocol::Kafka);
    const auto response =
        KafkaLink::parse<kafka::ProduceResponse>(frame, kafka::ProduceRequest::api);
    KOINE_TRY(response);
    const auto partition = only_partition(response->topics);
    KOINE_TRY(partition);
    KOINE_TRY(kafka_outcome("Produce", partition->error, partition->message));
    const std::uint64_t tag = last_tags_.front();
    last_tags_.pop_front();
    return confirm(tag, true, now);
  }

  Buffer records_;
  /// Of each batch that is under way.
  std::deque<std::uint64_t> last_tags_;
};

/// Reads in no group, with one fetch under way, of the size that Kafka's clients ask for.
class KafkaConsumer final : public ConsumerOver<KafkaLink> {
 public:
  using ConsumerOver::ConsumerOver;

  Result<void> prepare() override {
    using Request = kafka::ListOffsetsRequest;
    const std::int64_t start = context_.options.publishes() ? Request::latest : Request::earliest;
    const auto listed = connection().call<kafka::ListOffsetsResponse>(
        Request{.topics = {{context_.queue(), {{0, start}}}}});
    KOINE_TRY(listed);
    const auto partition = only_partition(listed->topics);
    KOINE_TRY(partition);
    KOINE_TRY(kafka_outcome("ListOffsets", partition->error));
    offset_ = partition->offset;
    fetch();
    return {};
  }

  Result<void> on_readable() override {
    return connection().read([this](ByteView frame, Instant now) { return on_frame(frame, now); });
  }

 private:
  void fetch() {
    constexpr auto size_max = static_cast<std::int32_t>(mebibyte);
    connection().send(
        kafka::FetchRequest{.max_wait_ms = 500,
                            .min_bytes = 1,
                            .max_bytes = size_max,
                            .topics = {{context_.queue(), {{0, offset_, size_max}}}}});
  }

  /// Kafka may cut the last batch of a response short.
  static bool starts_with_batch(ByteView bytes) {
    constexpr std::size_t length_end = 12;
    return bytes.size() >= length_end &&
           bytes.size() - length_end >=
               load_big_endian<std::uint32_t>(bytes.data() + length_end - 4);
  }

  Result<void> on_frame(ByteView frame, Instant now) {
    const auto response = KafkaLink::parse<kafka::FetchResponse>(frame, kafka::FetchRequest::api);
    KOINE_TRY(response);
    KOINE_TRY(kafka_outcome("Fetch", response->head.error));
    const auto partition = only_partition(response->topics);
    KOINE_TRY(partition);
    KOINE_TRY(kafka_outcome("Fetch", partition->head.error));
    for (ByteView rest = partition->records.view; starts_with_batch(rest);) {
      const auto batch = kafka::take_batch(rest);
      if (!batch || !kafka::unpack(*batch, decompressor_, gibibyte, records_)) {
        return Failure{"damaged body: a record batch cannot be read"};
      }
      for (const auto& [offset, record] : records_) {
        if (offset >= offset_) KOINE_TRY(check(record.value.value_or(""), now));
      }
      offset_ = batch->base_offset + batch->last_offset_delta + 1;
    }
    fetch();
    return {};
  }

  std::int64_t offset_ = 0;
  Decompressor decompressor_;
  std::vector<kafka::NumberedRecord> records_;
};

/// Uses a topic of one partition, which the URL's broker must lead.
class KafkaDriver final : public Driver {
 public:
  using Driver::Driver;

  /// Its consumer starts past what the topic holds, so that does not count.
  Result<std::uint64_t> declare() override {
    Result<KafkaLink> connection = connect();
    KOINE_TRY(connection);
    const auto created = connection->call<kafka::CreateTopicsResponse>(kafka::CreateTopicsRequest{
        .topics = {{.name = context_.queue(), .partitions = 1}}, .timeout_ms = kafka_timeout_ms});
    KOINE_TRY(created);
    for (const auto& topic : created->topics) {
      if (topic.error == kafka::ErrorCode::TopicAlreadyExists) continue;
      KOINE_TRY(kafka_outcome("CreateTopics", topic.error, topic.message));
    }
    has_topic_ = true;
    KOINE_TRY(connection->check_one_partition(context_.queue()));
    return 0;
  }

  Result<std::unique_ptr<Publisher>> open_publisher(std::uint32_t index) override {
    return prepared<KafkaPublisher>(connect(), index);
  }

  Result<std::unique_ptr<Consumer>> open_consumer(std::uint32_t index) override {
    return prepared<KafkaConsumer>(connect(), index);
  }

  Result<void> tidy_up(Duration timeout) override {
    if (!is_queue_temporary() || !has_topic_) return {};
    Result<KafkaLink> connection = open_link<KafkaLink>(url_, timeout);
    KOINE_TRY(connection);
    const auto deleted = connection->call<kafka::DeleteTopicsResponse>(
        kafka::DeleteTopicsRequest{{context_.queue()}, kafka_timeout_ms});
    KOINE_TRY(deleted);
    for (const auto& topic : deleted->topics) KOINE_TRY(kafka_outcome("DeleteTopics", topic.error));
    return {};
  }

 private:
  Result<KafkaLink> connect() { return open_link<KafkaLink>(url_, context_.options.timeout()); }

  bool has_topic_ = false;
};

}  // namespace

std::unique_ptr<Driver> make_kafka_driver(const Url& url, Context& context) {
  return std::make_unique<KafkaDriver>(url, context);
}

}  // namespace koine::bench
