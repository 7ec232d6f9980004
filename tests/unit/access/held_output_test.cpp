#include "support/broker_test.h"

namespace koine::test::held_output_test {
namespace {

class HeldOutput : public BrokerTest {
 protected:
  HeldOutput() {
    declare("q");
    broker.commits().set_stalled(true);
  }

  void let_the_disk_finish() {
    broker.commits().set_stalled(false);
    broker.run();
  }

  /// Whether what the door writes after `request` waits for the disk, and then leaves.
  template <typename Request>
  bool waits(Request request) {
    broker.commits().set_stalled(true);
    request();
    const bool& answered = answer();
    broker.run();
    const bool was_held = !answered;
    let_the_disk_finish();
    EXPECT_TRUE(answered);
    return was_held;
  }
};

TEST_F(HeldOutput, EveryAnswerAboutSomethingDurableWaits) {
  EXPECT_TRUE(waits([&] { start_publish("q", "a"); }));
  EXPECT_TRUE(waits([&] { EXPECT_TRUE(handle().purge_queue("q")); }));
  EXPECT_TRUE(waits([&] { EXPECT_TRUE(handle().create_queue("r", {})); }));
  EXPECT_TRUE(waits([&] { EXPECT_TRUE(handle().ensure_group("r", "g", {})); }));
  EXPECT_TRUE(waits([&] { EXPECT_TRUE(handle().delete_group("r", "g")); }));
  EXPECT_TRUE(waits([&] { EXPECT_TRUE(handle().create_exchange("x", {})); }));
  EXPECT_TRUE(waits([&] { EXPECT_TRUE(handle().bind({"x", "r"})); }));
  EXPECT_TRUE(waits([&] { EXPECT_TRUE(handle().unbind({"x", "r"})); }));
  EXPECT_TRUE(waits([&] { EXPECT_TRUE(handle().delete_exchange("x")); }));
  EXPECT_TRUE(waits([&] { EXPECT_TRUE(handle().delete_queue("r")); }));
}

TEST_F(HeldOutput, FindingAQueueWaitsForAnotherClientsDeclaration) {
  EXPECT_TRUE(waits([&] {
    EXPECT_TRUE(connect().handle().create_queue("r", {}));
    EXPECT_TRUE(handle().find_queue("r"));
  }));
}

TEST_F(HeldOutput, AQueueThatIsNotDurableWaitsForNothing) {
  declare("fast", {.durable = false});
  Inbox& inbox = subscribe("fast");

  const bool& confirmed = start_publish("fast", "a");
  broker.run();

  EXPECT_TRUE(confirmed);
  EXPECT_EQ(inbox.take_bodies(), Bodies{"a"});
}

TEST_F(HeldOutput, EachBatchReleasesOnlyWhatWasWrittenBehindIt) {
  Link& link = client().link();
  client().set_reading(false);
  link.out().append("free ");
  ASSERT_TRUE(handle().publish({.routing_key = "q"}));
  link.out().append("first ");
  broker.run();
  ASSERT_TRUE(handle().publish({.routing_key = "q"}));
  link.out().append("second");
  EXPECT_EQ(link.sendable(), "free ");

  broker.commits().set_stalled(false);
  broker.commits().work();
  broker.commits().report();
  EXPECT_EQ(link.sendable(), "free first ");

  broker.run();
  EXPECT_EQ(link.sendable(), "free first second");
}

TEST_F(HeldOutput, AHeartbeatPassesHeldOutputButNotAHalfSentFrame) {
  Link& link = client().link();
  client().set_reading(false);
  link.out().append("frame ");
  link.mark_sent(2);
  ASSERT_TRUE(handle().publish({.routing_key = "q"}));
  link.out().append("confirm");

  link.send_ahead("beat ");

  EXPECT_EQ(link.sendable(), "ame beat ");
  let_the_disk_finish();
  EXPECT_EQ(link.sendable(), "ame beat confirm");
}

TEST_F(HeldOutput, AnAckWaitsOnlyIfItIsAnswered) {
  let_the_disk_finish();
  publish_all("q", {"a", "b"});
  const Received a = *pull("q");
  const Received b = *pull("q");

  EXPECT_FALSE(waits([&] { settle(a); }));
  EXPECT_TRUE(waits([&] {
    settle(b);
    handle().hold_for_settlements();
  }));
}

TEST_F(HeldOutput, AnAnsweredAckWaitsForTheDeletionThatMadeItStale) {
  let_the_disk_finish();
  publish("q", "a");
  const Received message = *pull("q");

  EXPECT_TRUE(waits([&] {
    EXPECT_TRUE(connect().handle().delete_queue("q"));
    EXPECT_EQ(error_of(handle().settle(message.lease, Settlement::Accept)), Error::StaleLease);
    handle().hold_for_settlements();
  }));
}

TEST_F(HeldOutput, BusyQueuesShareACongestedLink) {
  let_the_disk_finish();
  declare("r");
  for (const char* queue : {"q", "r"}) publish_all(queue, numbered_range(0, 30, 100 * kibibyte));
  client().set_reading(false);
  Inbox& first = subscribe("q");
  Inbox& second = subscribe("r");

  for (int round = 0; round < 4; ++round) {
    client().receive();
    broker.run();
  }

  EXPECT_GT(second.received.size(), 5U);
  EXPECT_LT(first.received.size(), 20U);
}

}  // namespace
}  // namespace koine::test::held_output_test
