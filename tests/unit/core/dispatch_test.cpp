#include "support/broker_test.h"

namespace koine::test::dispatch_test {
namespace {

class Dispatch : public BrokerTest {
 protected:
  Dispatch() { declare("q"); }
};

TEST_F(Dispatch, AMessageArrivesAsItWasPublished) {
  const std::string body("\0\xff body", 7);
  publish({Format::Stomp, "", "q", "head", body});

  const Received message = subscribe("q").take();

  EXPECT_EQ(message.routing_key, "q");
  EXPECT_EQ(message.head, "head");
  EXPECT_EQ(message.body, body);
  EXPECT_EQ(message.stored_at, broker.now().wall);
  EXPECT_FALSE(message.redelivered);
}

TEST_F(Dispatch, ABacklogLongerThanOneTurnArrivesInOrder) {
  publish_all("q", numbered_range(0, 9000));
  EXPECT_TRUE(drain("q") == numbered_range(0, 9000));
  EXPECT_EQ(ready_count("q"), 0U);
}

TEST_F(Dispatch, ReleasedMessagesComeBeforeNewOnesInTheirFirstOrder) {
  publish_all("q", {"a", "b", "c"});
  const Received a = *pull("q");
  const Received b = *pull("q");
  settle(b, Settlement::Release);
  settle(a, Settlement::Release);

  Inbox& inbox = subscribe("q");

  EXPECT_TRUE(inbox.received.at(1).redelivered);
  EXPECT_FALSE(inbox.received.at(2).redelivered);
  EXPECT_EQ(inbox.take_bodies(), (Bodies{"a", "b", "c"}));
}

TEST_F(Dispatch, OnlyAFailureCountsAgainstAMessage) {
  publish("q", "a");
  settle(*pull("q"), Settlement::Release);
  settle(*pull("q"), Settlement::Fail);

  const Received third = *pull("q");

  EXPECT_EQ(third.lease.delivery, 3U);
  EXPECT_EQ(third.failures, 1U);
}

TEST_F(Dispatch, ARejectedMessageNeverReturns) {
  publish_all("q", {"a", "b"});
  settle(*pull("q"), Settlement::Reject);
  restart();
  EXPECT_EQ(drain("q"), Bodies{"b"});
}

TEST_F(Dispatch, EachSettlementGivesBackOneMessageOfCredit) {
  publish_all("q", {"a", "b", "c", "d"});
  Inbox& inbox = subscribe("q", {.credit = {.messages = 2}});
  ASSERT_EQ(inbox.received.size(), 2U);

  settle(inbox.take());

  EXPECT_EQ(inbox.take_bodies(), (Bodies{"b", "c"}));
}

TEST_F(Dispatch, TheLastMessageMayOvershootTheCreditInBytes) {
  publish_all("q", {"123456", "123456", "last"});
  Inbox& inbox = subscribe("q", {.credit = {.bytes = 10}});
  ASSERT_EQ(inbox.received.size(), 2U);

  settle(inbox.take());

  EXPECT_EQ(inbox.take_bodies(), (Bodies{"123456", "last"}));
}

TEST_F(Dispatch, EqualConsumersTakeTurns) {
  Inbox& first = subscribe("q");
  Inbox& second = subscribe("q");
  publish_all("q", {"a", "b", "c"});
  publish("q", "d");

  EXPECT_EQ(first.take_bodies(), (Bodies{"a", "c"}));
  EXPECT_EQ(second.take_bodies(), (Bodies{"b", "d"}));
}

TEST_F(Dispatch, MessagesSpillToALowerPriorityOnlyWhileTheHigherIsFull) {
  Inbox& low = subscribe("q");
  Inbox& high = subscribe("q", {.credit = {.messages = 2}, .priority = 5});
  publish_all("q", {"a", "b", "c"});
  settle(high.take());
  publish("q", "d");

  EXPECT_EQ(high.take_bodies(), (Bodies{"b", "d"}));
  EXPECT_EQ(low.take_bodies(), Bodies{"c"});
}

TEST_F(Dispatch, ASinkThatIsNotReadyGetsNothingUntilItResumes) {
  Inbox& inbox = subscribe("q");
  inbox.is_willing = false;
  publish("q", "a");
  inbox.is_willing = true;
  broker.run();
  EXPECT_TRUE(inbox.received.empty());

  handle().resume_deliveries();
  broker.run();

  EXPECT_EQ(inbox.take_bodies(), Bodies{"a"});
}

TEST_F(Dispatch, ADeclinedMessageGoesToTheNextConsumerUnmarked) {
  subscribe("q").declines = true;
  Inbox& other = subscribe("q");
  publish("q", "a");

  ASSERT_EQ(other.received.size(), 1U);
  EXPECT_FALSE(other.take().redelivered);
}

TEST_F(Dispatch, AnExclusiveConsumerSharesItsGroupWithNoOtherConsumer) {
  Inbox& ordinary = subscribe("q");
  EXPECT_EQ(error_of(client().subscribe("q", {.exclusive = true})), Error::ConsumerConflict);
  ordinary.subscription.reset();

  Inbox& exclusive = subscribe("q", {.exclusive = true});

  EXPECT_EQ(error_of(client().subscribe("q")), Error::ConsumerConflict);
  EXPECT_TRUE(handle().pull("q", {}, exclusive));
}

TEST_F(Dispatch, APullSeesThePublishJustBeforeIt) {
  EXPECT_FALSE(pull("q"));
  start_publish("q", "a");
  EXPECT_EQ(pull("q").value().body, "a");
}

TEST_F(Dispatch, ALeaseOutlivesItsConsumer) {
  publish("q", "a");
  Inbox& inbox = subscribe("q");
  inbox.subscription.reset();
  EXPECT_EQ(ready_count("q"), 0U);

  settle(inbox.take());
  restart();

  EXPECT_EQ(ready_count("q"), 0U);
}

TEST_F(Dispatch, ALeaseEndsAtItsDeadlineAndNotBefore) {
  publish("q", "a");
  pull("q", {.lease_duration = 30s});
  Inbox& inbox = subscribe("q");

  broker.advance(30s - 1ns);
  EXPECT_TRUE(inbox.received.empty());
  broker.advance(1ns);

  ASSERT_EQ(inbox.received.size(), 1U);
  EXPECT_EQ(inbox.take().failures, 1U);
}

TEST_F(Dispatch, ALateAckCountsIfNobodyElseHasTheMessage) {
  publish("q", "a");
  const Received message = *pull("q", {.lease_duration = 1s});
  broker.advance(2s);
  ASSERT_EQ(ready_count("q"), 1U);

  settle(message);

  EXPECT_EQ(ready_count("q"), 0U);
}

TEST_F(Dispatch, ATokenSettlesOnlyOnce) {
  publish("q", "a");
  const Received message = *pull("q");
  settle(message);
  EXPECT_EQ(error_of(handle().settle(message.lease, Settlement::Release)), Error::StaleLease);
}

TEST_F(Dispatch, ATokenFromBeforeARestartSettlesNothing) {
  publish("q", "a");
  const Received before = *pull("q");
  cut_power_and_restart();
  ASSERT_TRUE(pull("q"));

  EXPECT_EQ(error_of(handle().settle(before.lease, Settlement::Accept)), Error::StaleLease);
}

TEST_F(Dispatch, ATokenOfADeletedQueueSettlesNothingInItsNamesake) {
  publish("q", "old");
  const Received old = *pull("q", {.lease_duration = 1s});
  ASSERT_TRUE(handle().delete_queue("q"));
  declare("q");
  publish("q", "new");
  ASSERT_TRUE(pull("q"));
  broker.advance(2s);

  EXPECT_EQ(error_of(handle().settle(old.lease, Settlement::Accept)), Error::StaleLease);
  EXPECT_EQ(ready_count("q"), 0U);
}

TEST_F(Dispatch, EveryGroupSeesEveryMessageFromItsStart) {
  publish("q", "early");
  declare_group("q", "next");
  declare_group("q", "oldest", {.start = GroupStart::Oldest});
  publish("q", "late");

  EXPECT_EQ(drain("q"), (Bodies{"early", "late"}));
  restart();
  EXPECT_EQ(drain("q", "next"), Bodies{"late"});
  EXPECT_EQ(drain("q", "oldest"), (Bodies{"early", "late"}));
}

TEST_F(Dispatch, AMessageIsFreedWhenItsLastGroupIsDoneWithIt) {
  declare_group("q", "audit");
  publish_all("q", {"a", "b"});
  drain("q");
  settle(*pull("q", {.group = "audit"}));

  declare_group("q", "late", {.start = GroupStart::Oldest});

  EXPECT_EQ(drain("q", "late"), Bodies{"b"});
}

TEST_F(Dispatch, PartitionsAreFilledAndReadInTurn) {
  declare("parts", {.partitions = 3});
  publish_all("parts", numbered_range(0, 7));
  restart();

  Inbox& inbox = subscribe("parts");

  EXPECT_EQ(inbox.received.at(2).lease.offset, 0U);
  EXPECT_EQ(inbox.received.at(6).lease.offset, 2U);
  EXPECT_EQ(inbox.take_bodies(), numbered_range(0, 7));
}

TEST_F(Dispatch, ATopicKeepsNothingWhileItHasNoGroup) {
  declare("news", {.kind = QueueKind::Topic});
  publish("news", "unheard");
  declare_group("news", "reader", {.start = GroupStart::Oldest});
  publish("news", "heard");

  EXPECT_TRUE(subscribe("news").received.empty());
  EXPECT_EQ(drain("news", "reader"), Bodies{"heard"});
}

TEST_F(Dispatch, AnIdleHostAsksForNoTurn) {
  publish("q", "a");
  settle(*pull("q"));
  broker.advance(5s);
  EXPECT_EQ(broker.host().deadline(), never);
}

}  // namespace
}  // namespace koine::test::dispatch_test
