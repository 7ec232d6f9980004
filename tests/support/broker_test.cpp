#include "support/broker_test.h"

#include <stdexcept>

namespace koine::test {
namespace {

void require(bool holds, const std::string& complaint) {
  if (!holds) throw std::runtime_error(complaint);
}

template <typename T>
void require(const Answer<T>& answer) {
  if (answer) return;
  require(false, "refused with error " + std::to_string(static_cast<int>(answer.error())));
}

/// Asks again while the host is busy and making progress, as a stalled door does.
template <typename Ask>
auto insist(TestBroker& broker, Ask ask) {
  for (;;) {
    const std::uint64_t progress = broker.host().progress();
    auto answer = ask();
    if (error_of(answer) == Error::Busy) broker.run();
    if (answer || broker.host().progress() == progress) {
      require(answer);
      return answer;
    }
  }
}

RawMessage message_for(std::string_view queue, std::string_view body) {
  return {.format = Format::Amqp09, .routing_key = queue, .body = body};
}

}  // namespace

std::string numbered(std::size_t number, std::size_t size) {
  std::string body = "<" + std::to_string(number) + ">";
  if (body.size() < size) body.resize(size, static_cast<char>('a' + (number % 26)));
  return body;
}

Bodies numbered_range(std::size_t first, std::size_t end, std::size_t size) {
  Bodies bodies;
  for (std::size_t number = first; number < end; ++number) bodies.push_back(numbered(number, size));
  return bodies;
}

BrokerTest::BrokerTest(TestBrokerOptions options) : broker(std::move(options)) { start(); }

void BrokerTest::start() {
  const Result<void> started = broker.start();
  require(static_cast<bool>(started), failure_of(started));
  client_ = &connect();
  broker.run();
}

void BrokerTest::restart() {
  require(broker.stop(), "the broker did not stop");
  start();
}

void BrokerTest::kill_and_restart() {
  broker.kill();
  start();
}

void BrokerTest::cut_power_and_restart(Unsynced fate) {
  broker.cut_power(fate);
  start();
}

void BrokerTest::start_afresh() {
  broker.cut_power();
  for (const std::string& name : disk().names()) disk().lose_file(name);
  start();
}

void BrokerTest::declare(std::string_view queue, const QueueSpec& spec) {
  std::ignore = insist(broker, [&] { return handle().create_queue(queue, spec); });
  broker.run();
}

void BrokerTest::declare_group(std::string_view queue, std::string_view group,
                               const GroupSpec& spec) {
  require(handle().ensure_group(queue, group, spec));
  broker.run();
}

void BrokerTest::declare_exchange(std::string_view name, const ExchangeSpec& spec) {
  require(handle().create_exchange(name, spec));
  broker.run();
}

void BrokerTest::bind(std::string_view exchange, std::string_view queue, std::string_view key,
                      const Table& arguments) {
  require(handle().bind({exchange, queue, false, key, arguments}));
  broker.run();
}

const bool& BrokerTest::start_publish(std::string_view queue, std::string_view body) {
  require(handle().publish(message_for(queue, body)));
  return answer();
}

const bool& BrokerTest::answer() {
  bool& has_arrived = flags_.emplace_back(false);
  client().send([&has_arrived] { has_arrived = true; });
  return has_arrived;
}

PublishReceipt BrokerTest::publish(const RawMessage& message, const PublishOptions& options) {
  const auto receipt = insist(broker, [&] { return handle().publish(message, options); });
  broker.run();
  return *receipt;
}

void BrokerTest::publish(std::string_view queue, std::string_view body) {
  publish(message_for(queue, body));
}

void BrokerTest::publish_all(std::string_view queue, const Bodies& bodies) {
  for (const std::string& body : bodies) {
    std::ignore = insist(broker, [&] { return handle().publish(message_for(queue, body)); });
  }
  broker.run();
}

Inbox& BrokerTest::subscribe(std::string_view queue, const ConsumerSpec& spec) {
  const Answer<Inbox*> inbox = client().subscribe(queue, spec);
  require(inbox);
  broker.run();
  return **inbox;
}

std::optional<Received> BrokerTest::pull(std::string_view queue, const TakeSpec& spec) {
  Inbox& inbox = client().new_inbox();
  const auto found = insist(broker, [&] { return handle().pull(queue, spec, inbox); });
  broker.run();
  require(inbox.received.size() == (*found ? 1 : 0), "the pulled message did not arrive");
  return *found ? std::optional(inbox.take()) : std::nullopt;
}

void BrokerTest::settle(const Received& message, Settlement settlement) {
  require(handle().settle(message.lease, settlement));
  broker.run();
}

Bodies BrokerTest::drain(std::string_view queue, std::string_view group) {
  Inbox& inbox =
      subscribe(queue, {.take = {.group = std::string(group), .settle_on_delivery = true}});
  inbox.subscription.reset();
  return inbox.take_bodies();
}

std::uint64_t BrokerTest::ready_count(std::string_view queue) {
  const Answer<QueueInfo> info = handle().find_queue(queue);
  require(info);
  return info->ready_count;
}

bool BrokerTest::has_queue(std::string_view queue) {
  return error_of(handle().find_queue(queue)) != Error::QueueNotFound;
}

bool BrokerTest::has_exchange(std::string_view exchange) {
  return static_cast<bool>(handle().find_exchange(exchange));
}

}  // namespace koine::test
