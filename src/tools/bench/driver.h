#pragma once

#include <memory>

#include "tools/bench/consumer.h"
#include "tools/bench/publisher.h"

namespace koine::bench {

/// How a run uses one door: to set up, to publish or consume, and to tidy up. Every call blocks.
class Driver {
 public:
  /// Both must outlive it.
  Driver(const Url& url, Context& context) : url_(url), context_(context) {}
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  virtual ~Driver() = default;

  /// Creates the queues, unless their first use does. Gives the number of messages that a consumer
  /// would find there, or 0 if the protocol cannot tell.
  virtual Result<std::uint64_t> declare() { return 0; }

  virtual Result<std::unique_ptr<Publisher>> open_publisher(std::uint32_t index) = 0;
  virtual Result<std::unique_ptr<Consumer>> open_consumer(std::uint32_t index) = 0;

  /// Deletes what the run itself named, as far as the protocol can, if `declare` got that far.
  virtual Result<void> tidy_up(Duration /*timeout*/) { return {}; }

 protected:
  /// A publisher or a consumer over `connection`, ready for the run.
  template <typename Side, typename Connection, typename... Extra>
  auto prepared(Result<Connection> connection, std::uint32_t index, Extra&... extra)
      -> Result<std::unique_ptr<
          std::conditional_t<std::derived_from<Side, Publisher>, Publisher, Consumer>>> {
    KOINE_TRY(connection);
    auto side = std::make_unique<Side>(std::move(*connection), index, context_, extra...);
    KOINE_TRY(side->prepare());
    return side;
  }

  [[nodiscard]] bool is_queue_temporary() const { return context_.options.queue.empty(); }

  const Url& url_;
  Context& context_;
};

std::unique_ptr<Driver> make_amqp_driver(const Url& url, Context& context);
std::unique_ptr<Driver> make_stomp_driver(const Url& url, Context& context);
std::unique_ptr<Driver> make_sqs_driver(const Url& url, Context& context);
std::unique_ptr<Driver> make_redis_driver(const Url& url, Context& context);
std::unique_ptr<Driver> make_kafka_driver(const Url& url, Context& context);
std::unique_ptr<Driver> make_pulsar_driver(const Url& url, Context& context);
std::unique_ptr<Driver> make_bmq_driver(const Url& url, Context& context);

}  // namespace koine::bench
