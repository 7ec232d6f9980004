#include "base/ambient.h"
#include "base/byte_reader.h"
#include "tools/bench/driver.h"
#include "tools/bench/framed_link.h"
#include "wire/pulsar/commands.h"
#include "wire/pulsar/frame.h"
#include "wire/pulsar/topic_name.h"

namespace koine::bench {
namespace {

/// Has one producer or one consumer, and one request under way, so all ids are 0.
class PulsarLink final : public FramedLink<pulsar::Frame> {
 public:
  using FramedLink::FramedLink;

  template <typename Command>
  void send(const Command& command, const std::optional<pulsar::Content>& content = std::nullopt) {
    writer_.write(output_, command, content);
  }

  template <typename Command>
  static Result<Command> parse(const pulsar::Frame& frame) {
    Command command;
    if (frame.type == Command::type && pulsar::decode(frame.command, command)) return command;
    return unreadable(Protocol::Pulsar);
  }

  template <typename Reply, typename Request>
  Result<Reply> call(const Request& request) {
    send(request);
    const Result<pulsar::Frame> frame = await();
    KOINE_TRY(frame);
    if (frame->type != pulsar::Deliver::type) return parse<Reply>(*frame);
    return Failure{"stray message: a delivery that this run did not expect"};
  }

  Result<void> log_in(const Url& url) {
    const std::string token = url.has_credentials ? url.user + ':' + url.password : "";
    const auto connected = call<pulsar::Connected>(pulsar::Connect{
        "koine bench", token, pulsar::protocol_version, url.has_credentials ? "token" : "none"});
    KOINE_TRY(connected);
    broker_ = printable(connected->server_version);
    return {};
  }

  [[nodiscard]] const std::string& broker() const { return broker_; }

 private:
  template <typename Refusal>
  static Failure reason_in(const pulsar::Frame& frame) {
    const Result<Refusal> refusal = parse<Refusal>(frame);
    return refusal ? broker_error(refusal->message) : refusal.error();
  }

  Taken take() override {
    while (const std::optional<ByteView> bytes = take_sized()) {
      const std::optional<pulsar::Frame> frame = pulsar::parse_frame(*bytes);
      if (!frame) return unreadable(Protocol::Pulsar);
      switch (frame->type) {
        case pulsar::Ping::type: send(pulsar::Pong{}); break;
        case pulsar::RequestError::type: return reason_in<pulsar::RequestError>(*frame);
        case pulsar::SendError::type: return reason_in<pulsar::SendError>(*frame);
        case pulsar::CloseProducer::type: return broker_error("it closed a producer");
        case pulsar::CloseConsumer::type: return broker_error("it closed a consumer");
        default: return frame;
      }
    }
    return std::nullopt;
  }

  pulsar::FrameWriter writer_;
  std::string broker_;
};

/// Pipelines uncompressed batches.
class PulsarPublisher final : public PublisherOver<PulsarLink> {
 public:
  using PublisherOver::PublisherOver;

  Result<void> prepare() override {
    const std::string topic = pulsar::topic_of_queue(context_.queue());
    const auto opened = connection().call<pulsar::ProducerOpened>(
        pulsar::OpenProducer{.topic = topic, .is_name_chosen = false});
    KOINE_TRY(opened);
    name_ = opened->name;
    return {};
  }

  Result<void> on_readable() override {
    return connection().read([this](const pulsar::Frame& frame, Instant now) -> Result<void> {
      const auto receipt = PulsarLink::parse<pulsar::SendReceipt>(frame);
      KOINE_TRY(receipt);
      return confirm(receipt->highest_sequence_id + 1, true, now);
    });
  }

 private:
  void write_batch() override {
    const std::uint64_t first = sent();
    const auto size = static_cast<std::uint32_t>(context_.options.size);
    members_.clear();
    while (has_next(members_.size())) {
      pulsar::encode(head_, pulsar::MemberMetadata{.payload_size = size, .sequence_id = sent()});
      members_.put(static_cast<std::uint32_t>(head_.size()));
      members_.append(head_);
      members_.append(next_body());
    }
    const WallTime time = wall_now();
    pulsar::encode(head_,
                   pulsar::Metadata{
                       .producer_name = name_,
                       .sequence_id = first,
                       .publish_time = static_cast<std::uint64_t>(time.time_since_epoch().count()),
                       .uncompressed_size = static_cast<std::uint32_t>(members_.size()),
                       .batch_size = static_cast<std::int32_t>(sent() - first)});
    connection().send(pulsar::Send{.sequence_id = first, .highest_sequence_id = sent() - 1},
                      pulsar::Content{head_, members_.view()});
  }

  std::string name_;
  std::string head_;
  Buffer members_;
};

/// Joins a durable Shared subscription, and acknowledges each entry by its id. Its permits are the
/// prefetch, and are given again when half are used.
class PulsarConsumer final : public ConsumerOver<PulsarLink> {
 public:
  using ConsumerOver::ConsumerOver;

  Result<void> prepare() override {
    const std::string topic = pulsar::topic_of_queue(context_.queue());
    KOINE_TRY(connection().call<pulsar::Success>(
        pulsar::Subscribe{.topic = topic,
                          .subscription = "bench",
                          .kind = pulsar::SubscriptionType::Shared,
                          .starts_at_earliest = context_.options.consume_only}));
    connection().send(pulsar::Flow{.permits = full_credit()});
    return {};
  }

  Result<void> on_readable() override {
    KOINE_TRY(connection().read(
        [this](const pulsar::Frame& frame, Instant now) { return on_frame(frame, now); }));
    acknowledge();
    if (const auto used = static_cast<std::uint32_t>(received() - repaid_);
        2 * used >= full_credit()) {
      connection().send(pulsar::Flow{.permits = used});
      repaid_ = received();
    }
    return {};
  }

  Result<void> close() override {
    KOINE_TRY(connection().call<pulsar::Success>(pulsar::CloseConsumer{}));
    return {};
  }

 private:
  Result<void> on_frame(const pulsar::Frame& frame, Instant now) {
    const auto delivery = PulsarLink::parse<pulsar::Deliver>(frame);
    KOINE_TRY(delivery);
    const auto content = pulsar::parse_content(frame.rest);
    if (!content || !pulsar::decode_afresh(content->metadata, metadata_)) {
      return Failure{"damaged body: an entry cannot be read"};
    }
    KOINE_TRY(metadata_.batch_size ? check_members(content->payload, now)
                                   : check(content->payload, now));
    ack_.ids.push_back({.ledger = delivery->id.ledger, .entry = delivery->id.entry});
    if (ack_.ids.size() == context_.options.ack_every) acknowledge();
    return {};
  }

  Result<void> check_members(ByteView batch, Instant now) {
    for (ByteReader reader(batch); !reader.at_end();) {
      pulsar::MemberMetadata member;
      if (!pulsar::decode(reader.take(reader.get<std::uint32_t>()), member)) reader.fail();
      KOINE_TRY(check(reader.take(member.payload_size), now));
    }
    return {};
  }

  void acknowledge() {
    if (!ack_.ids.empty()) connection().send(ack_);
    ack_.ids.clear();
  }

  pulsar::Metadata metadata_;
  pulsar::Ack ack_;
  /// How many messages have had their permits given again.
  std::uint64_t repaid_ = 0;
};

/// Makes no lookup, so the URL's broker must own the topic.
class PulsarDriver final : public Driver {
 public:
  using Driver::Driver;

  Result<std::unique_ptr<Publisher>> open_publisher(std::uint32_t index) override {
    return prepared<PulsarPublisher>(connect(), index);
  }

  Result<std::unique_ptr<Consumer>> open_consumer(std::uint32_t index) override {
    return prepared<PulsarConsumer>(connect(), index);
  }

 private:
  Result<PulsarLink> connect() {
    Result<PulsarLink> connection = open_link<PulsarLink>(url_, context_.options.timeout());
    if (connection) context_.name_broker(connection->broker());
    return connection;
  }
};

}  // namespace

std::unique_ptr<Driver> make_pulsar_driver(const Url& url, Context& context) {
  return std::make_unique<PulsarDriver>(url, context);
}

}  // namespace koine::bench
