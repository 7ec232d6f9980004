#include "support/broker_test.h"
#include "support/same_for_all.h"

namespace koine::test::bounds_test {
namespace {

class Bounds : public BrokerTest {
 protected:
  void bound(QueueBounds bounds) {
    broker.options().host.policies = std::make_shared<SameForAll>(std::move(bounds));
    restart();
    declare("q");
  }

  PublishReceipt offer(std::string_view queue, std::string_view body,
                       const PublishOptions& options = {}) {
    return publish({Format::Amqp09, "", queue, "", body}, options);
  }

  static PublishOptions known_as(char name) { return {.identity = Identity{{name}, 60s}}; }
};

TEST_F(Bounds, AQuotaOfAThousandAdmitsAThousandUntilOneIsSettled) {
  bound({.quota = {.messages = 1000}});
  publish_all("q", numbered_range(0, 1000));
  restart();
  const Received held = *pull("q");
  EXPECT_TRUE(offer("q", "more").refused);

  settle(held);
  EXPECT_FALSE(offer("q", "more").refused);
  EXPECT_TRUE(offer("q", "more").refused);

  ASSERT_TRUE(handle().purge_queue("q"));
  publish_all("q", numbered_range(0, 1001));
  EXPECT_EQ(ready_count("q"), 1000U);
}

TEST_F(Bounds, QueuesThatShareAQuotaGiveItBackWhenTheyGo) {
  bound({.shared_quota = std::make_shared<Quota>(QuotaLimits{.bytes = 10})});
  declare("other");
  EXPECT_FALSE(offer("other", "123456").refused);
  restart();
  EXPECT_TRUE(offer("q", "12345").is_over_bytes);
  EXPECT_FALSE(offer("q", "1234").refused);

  ASSERT_TRUE(handle().delete_queue("other"));
  EXPECT_FALSE(offer("q", "123456").refused);
}

TEST_F(Bounds, OnlyFailuresUseUpAttempts) {
  bound({.handling = {.attempts = 2, .isolates_suspects = true}});
  publish("q", "poison");
  for (int round = 0; round < 3; ++round) settle(*pull("q"), Settlement::Release);
  settle(*pull("q"), Settlement::Fail);
  ASSERT_TRUE(pull("q"));
  restart();

  settle(*pull("q"), Settlement::Fail);
  EXPECT_EQ(ready_count("q"), 0U);
}

TEST_F(Bounds, MessagesShortOfAttemptsGoOneAtATime) {
  bound({.handling = {.attempts = 2, .isolates_suspects = true}});
  publish_all("q", {"a", "b", "c"});
  for (const Received& message : {*pull("q"), *pull("q"), *pull("q")}) {
    settle(message, Settlement::Fail);
  }

  Inbox& inbox = subscribe("q");
  ASSERT_EQ(inbox.received.size(), 1U);
  settle(inbox.take());
  EXPECT_EQ(inbox.take_bodies(), Bodies{"b"});
  broker.advance(3s);
  EXPECT_EQ(inbox.take_bodies(), Bodies{"c"});
}

TEST_F(Bounds, ARepeatIsDroppedWithinItsWindowEvenAfterRestarts) {
  declare("q");
  declare("other");
  offer("q", "a", known_as('a'));
  cut_power_and_restart();
  EXPECT_TRUE(offer("q", "repeat", known_as('a')).routed);
  offer("q", "b", known_as('b'));
  offer("other", "a", known_as('a'));
  EXPECT_EQ(drain("q"), (Bodies{"a", "b"}));
  EXPECT_EQ(drain("other"), Bodies{"a"});
  restart();
  offer("q", "repeat", known_as('b'));

  broker.advance(60s);
  offer("q", "late", known_as('a'));
  EXPECT_EQ(drain("q"), Bodies{"late"});
}

TEST_F(Bounds, ARepeatIsNotConfirmedBeforeTheFirstCopyIsDurable) {
  declare("q");
  const RawMessage message{Format::Amqp09, "", "q", "", "a"};
  const Barrier first = handle().publish(message, known_as('a'))->barrier;
  EXPECT_EQ(handle().publish(message, known_as('a'))->barrier, first);
  EXPECT_GT(first, broker.host().recorder().durable());
}

TEST_F(Bounds, ARefusedMessageMayComeAgain) {
  bound({.quota = {.messages = 1}});
  publish("q", "a");
  EXPECT_TRUE(offer("q", "b", known_as('b')).refused);
  EXPECT_EQ(drain("q"), Bodies{"a"});
  offer("q", "b", known_as('b'));
  EXPECT_EQ(drain("q"), Bodies{"b"});
}

TEST_F(Bounds, APublisherThatExpectsDurabilityMakesAQueueDurable) {
  declare("q", {.durable = false});
  declare("brief", {.durable = false, .auto_delete = true});
  publish("q", "a");
  offer("q", "b", {.makes_durable = true});
  offer("brief", "b", {.makes_durable = true});
  cut_power_and_restart();
  restart();

  EXPECT_FALSE(has_queue("brief"));
  EXPECT_FALSE(handle().find_queue("q")->spec->durable);
  EXPECT_EQ(drain("q"), (Bodies{"a", "b"}));
}

}  // namespace
}  // namespace koine::test::bounds_test
