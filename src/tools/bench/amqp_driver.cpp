#include <fmt/core.h>

#include "tools/bench/amqp09_consumer.h"
#include "tools/bench/amqp09_publisher.h"
#include "tools/bench/amqp10_consumer.h"
#include "tools/bench/amqp10_publisher.h"
#include "tools/bench/driver.h"
#include "tools/bench/topology.h"
#include "tools/client/units.h"

namespace koine::bench {
namespace {

/// AMQP 1.0 has no way to declare a queue, so both versions do that over 0-9-1.
class AmqpDriver final : public Driver {
 public:
  using Driver::Driver;

  Result<std::uint64_t> declare() override {
    const Layout& layout = context_.layout;
    Result<Amqp09Connection> connection = connect();
    KOINE_TRY(connection);
    has_reached_broker_ = true;
    context_.name_broker(connection->broker());
    context_.progress.announce(fmt::format(
        "{} at {}: declaring queues ({}) and bindings ({})", connection->broker(), url_.endpoint(),
        client::grouped(layout.queues.size() + layout.idle_queues.size()),
        client::grouped(layout.bindings.size())));
    Result<std::uint64_t> queued = declare_topology(*connection, context_.options, layout);
    KOINE_TRY(queued);
    if (context_.options.unmatched != 0) KOINE_TRY(publish_unmatched(*connection));
    KOINE_TRY(connection->close());
    return queued;
  }

  Result<std::unique_ptr<Publisher>> open_publisher(std::uint32_t index) override {
    if (url_.protocol == Protocol::Amqp10) return prepared<Amqp10Publisher>(attach(false), index);
    Result<Amqp09Connection> connection = connect();
    KOINE_TRY(connection);
    if (!frames_) {
      frames_.emplace(context_.options, context_.layout, context_.payload,
                      connection->frame_size_max());
    }
    return prepared<Amqp09Publisher>(std::move(connection), index, *frames_);
  }

  Result<std::unique_ptr<Consumer>> open_consumer(std::uint32_t index) override {
    if (url_.protocol == Protocol::Amqp10) return prepared<Amqp10Consumer>(attach(true), index);
    return prepared<Amqp09Consumer>(connect(), index);
  }

  Result<void> tidy_up(Duration timeout) override {
    if (!has_reached_broker_ || !has_temporaries(context_.options, context_.layout)) return {};
    Result<Amqp09Connection> connection = Amqp09Connection::open(url_, timeout);
    KOINE_TRY(connection);
    KOINE_TRY(delete_topology(*connection, context_.options, context_.layout));
    return connection->close();
  }

 private:
  Result<Amqp09Connection> connect() {
    return Amqp09Connection::open(url_, context_.options.timeout());
  }

  Result<Amqp10Connection> attach(bool receives) {
    return Amqp10Connection::open(url_, context_.options, context_.queue(), receives);
  }

  /// Leaves messages in the queue that no consumer's filter takes.
  Result<void> publish_unmatched(Amqp09Connection& connection) {
    constexpr std::uint64_t size_per_round_trip = mebibyte;
    const Options& options = context_.options;
    const PublishFrames frames(options, {.routes = {{context_.queue(), 0, -1}}}, context_.payload,
                               connection.frame_size_max());
    for (std::uint64_t count = 1; count <= options.unmatched; ++count) {
      frames.write(connection.output(), frames.targets().front(), {});
      if (connection.output().size() < size_per_round_trip && count < options.unmatched) continue;
      KOINE_TRY(connection.call<amqp09::QueueDeclareOk>(
          amqp09::QueueDeclare{.queue = context_.queue(), .passive = true}));
    }
    return {};
  }

  bool has_reached_broker_ = false;
  std::optional<PublishFrames> frames_;
};

}  // namespace

std::unique_ptr<Driver> make_amqp_driver(const Url& url, Context& context) {
  return std::make_unique<AmqpDriver>(url, context);
}

}  // namespace koine::bench
