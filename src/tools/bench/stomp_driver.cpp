#include <algorithm>

#include "tools/bench/driver.h"
#include "tools/bench/framed_link.h"
#include "wire/stomp/parser.h"
#include "wire/stomp/writer.h"

namespace koine::bench {
namespace {

std::string stomp_destination(std::string_view queue) {
  std::string destination = "/queue/";
  for (const char character : queue) {
    character == '/' ? destination += "%2F" : destination += character;
  }
  return destination;
}

/// STOMP 1.2, with no heart-beats.
class StompLink final : public FramedLink<stomp::Frame> {
 public:
  using FramedLink::FramedLink;

  Result<void> log_in(const Url& url) {
    // This one frame has no escapes, as in 1.0.
    stomp::FrameWriter connect(output_, stomp::Version::V10, "CONNECT");
    connect.add("accept-version", "1.2");
    connect.add("host", url.virtual_host);
    connect.add("login", url.user);
    connect.add("passcode", url.password);
    connect.finish();
    const Result<stomp::Frame> answer = await();
    KOINE_TRY(answer);
    if (answer->command != stomp::Command::Connected) return unreadable(Protocol::Stomp);
    broker_ = printable(answer->find("server").value_or(""));
    std::ranges::replace(broker_, '/', ' ');
    parser_.configure(stomp::Version::V12, body_size_max);
    return {};
  }

  stomp::FrameWriter begin(std::string_view command) {
    return {output_, stomp::Version::V12, command};
  }

  /// Finishes `frame`, and blocks until the broker has acted on it.
  Result<void> call(stomp::FrameWriter frame) {
    frame.add("receipt", "call");
    frame.finish();
    const Result<stomp::Frame> answer = await();
    KOINE_TRY(answer);
    if (answer->command == stomp::Command::Receipt) return {};
    return Failure{"stray message: a delivery that this run did not expect"};
  }

  Result<void> close() { return call(begin("DISCONNECT")); }
  [[nodiscard]] const std::string& broker() const { return broker_; }

 private:
  Taken take() override {
    input_.consume(stomp::gap_size(input_.view()));
    const stomp::Parser::Outcome outcome = parser_.parse(input_.view());
    if (std::holds_alternative<stomp::NeedMore>(outcome)) return std::nullopt;
    const auto* const frame = std::get_if<stomp::Frame>(&outcome);
    if (frame == nullptr) return unreadable(Protocol::Stomp);
    input_.consume(frame->size);
    parser_.next_frame();
    if (frame->command != stomp::Command::Error) return *frame;
    return broker_error(frame->find("message").value_or(frame->body));
  }

  stomp::Parser parser_{stomp::Sender::Server};
  std::string broker_;
};

/// Asks for a receipt for each message.
class StompPublisher final : public PublisherOver<StompLink> {
 public:
  using PublisherOver::PublisherOver;

  Result<void> on_readable() override {
    return connection().read([this](const stomp::Frame& frame, Instant now) -> Result<void> {
      const auto tag = parse_integer<std::uint64_t>(frame.find("receipt-id").value_or(""));
      return tag ? confirm(*tag, false, now) : unreadable(Protocol::Stomp);
    });
  }

  Result<void> close() override { return connection().close(); }

 private:
  void write_batch() override {
    while (has_next(link().output().size())) {
      stomp::FrameWriter send = connection().begin("SEND");
      send.add("destination", destination_);
      send.add("persistent", "true");
      if (wants_confirms()) send.add("receipt", std::to_string(sent() + 1));
      send.finish_sized(next_body());
    }
  }

  std::string destination_ = stomp_destination(context_.queue());
};

/// Subscribes with `ack:client`, where an acknowledgement covers the earlier messages too.
class StompConsumer final : public ConsumerOver<StompLink> {
 public:
  using ConsumerOver::ConsumerOver;

  Result<void> prepare() override {
    const Options& options = context_.options;
    stomp::FrameWriter subscribe = connection().begin("SUBSCRIBE");
    subscribe.add("id", "0");
    subscribe.add("destination", stomp_destination(context_.queue()));
    if (!options.auto_ack) {
      subscribe.add("ack", "client");
      subscribe.add("prefetch-count", std::to_string(options.prefetch));
    }
    if (options.publishes()) return connection().call(subscribe);
    subscribe.finish();
    return {};
  }

  Result<void> on_readable() override {
    KOINE_TRY(connection().read(
        [this](const stomp::Frame& frame, Instant now) { return on_frame(frame, now); }));
    acknowledge();
    return {};
  }

  Result<void> close() override { return connection().close(); }

 private:
  Result<void> on_frame(const stomp::Frame& frame, Instant now) {
    if (frame.command != stomp::Command::Message) return unreadable(Protocol::Stomp);
    KOINE_TRY(check(frame.body, now));
    if (context_.options.auto_ack) return {};
    last_id_ = frame.find("ack").value_or("");
    if (++unacknowledged_ == context_.options.ack_every) acknowledge();
    return {};
  }

  void acknowledge() {
    if (std::exchange(unacknowledged_, 0) == 0) return;
    stomp::FrameWriter ack = connection().begin("ACK");
    ack.add("id", last_id_);
    ack.finish();
  }

  std::string last_id_;
  std::uint32_t unacknowledged_ = 0;
};

class StompDriver final : public Driver {
 public:
  using Driver::Driver;

  Result<std::unique_ptr<Publisher>> open_publisher(std::uint32_t index) override {
    return prepared<StompPublisher>(connect(), index);
  }

  Result<std::unique_ptr<Consumer>> open_consumer(std::uint32_t index) override {
    return prepared<StompConsumer>(connect(), index);
  }

 private:
  Result<StompLink> connect() {
    Result<StompLink> connection = open_link<StompLink>(url_, context_.options.timeout());
    if (connection) context_.name_broker(connection->broker());
    return connection;
  }
};

}  // namespace

std::unique_ptr<Driver> make_stomp_driver(const Url& url, Context& context) {
  return std::make_unique<StompDriver>(url, context);
}

}  // namespace koine::bench
