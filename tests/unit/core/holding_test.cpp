#include "access/group_handle.h"
#include "access/transaction.h"
#include "support/broker_test.h"

namespace koine::test::holding_test {
namespace {

class Holding : public BrokerTest {
 protected:
  Holding() { declare("q"); }

  /// Each has its first letter as its ordering key.
  void publish_keyed(const Bodies& bodies) {
    for (const std::string& body : bodies) {
      publish({.routing_key = "q", .body = body},
              {.ordering_key = std::string_view(body).substr(0, 1)});
    }
  }

  const TakeSpec with_last_resort{.last_resort =
                                      std::make_shared<LastResort>(LastResort{"dead", 2})};
};

TEST_F(Holding, ALockedKeyGoesToItsLockerAlone) {
  Inbox& locker = subscribe("q", {.key_use = KeyUse::Locks, .key = "a"});
  Inbox& other = subscribe("q");

  publish_keyed({"a1", "b1", "a2"});

  EXPECT_EQ(locker.take_bodies(), (Bodies{"a1", "a2"}));
  EXPECT_EQ(other.take_bodies(), Bodies{"b1"});
  EXPECT_EQ(error_of(client().subscribe("q", {.key_use = KeyUse::Locks, .key = "a"})),
            Error::ConsumerConflict);
}

TEST_F(Holding, WhatALockerLeavesGoesToTheOthers) {
  Inbox& locker = subscribe("q", {.credit = {.messages = 0}, .key_use = KeyUse::Locks, .key = "a"});
  Inbox& other = subscribe("q");
  publish_keyed({"a1", "a2"});
  ASSERT_TRUE(other.received.empty());

  locker.subscription.reset();
  broker.run();

  EXPECT_EQ(other.take_bodies(), (Bodies{"a1", "a2"}));
}

TEST_F(Holding, AKeptKeyWaitsForItsKeeperAndHoldsUpNoOther) {
  const ConsumerSpec keeps{.credit = {.messages = 1}, .key_use = KeyUse::Keeps};
  Inbox& first = subscribe("q", keeps);
  Inbox& second = subscribe("q", keeps);

  publish_keyed({"a1", "a2", "b1"});
  settle(second.received.at(0));
  settle(first.received.at(0));

  EXPECT_EQ(first.take_bodies(), (Bodies{"a1", "a2"}));
  EXPECT_EQ(second.take_bodies(), Bodies{"b1"});
}

TEST_F(Holding, ASeekerIsOfferedOnlyKeysThatAreFree) {
  subscribe("q", {.credit = {.messages = 0}, .key_use = KeyUse::Locks, .key = "a"});
  publish("q", "no key");
  publish_keyed({"a1", "b1"});

  EXPECT_EQ(subscribe("q", {.key_use = KeyUse::Seeks}).take_bodies(), Bodies{"b1"});
}

TEST_F(Holding, ADrainEndsOnceItsSinkIsReadyAgain) {
  struct Drainer final : Sink {
    bool is_ready() override { return is_willing; }
    bool deliver(const Delivery&) override { return false; }
    void on_cancelled() override {}
    void on_drained() override { is_drained = true; }
    bool is_willing = false;
    bool is_drained = false;
  } sink;
  const auto subscription = handle().subscribe("q", {.key_use = KeyUse::Seeks}, sink);
  (*subscription)->drain();
  broker.run();
  ASSERT_FALSE(sink.is_drained);

  sink.is_willing = true;
  handle().resume_deliveries();
  broker.run();

  EXPECT_TRUE(sink.is_drained);
}

TEST_F(Holding, ADelayCanCountFromBeforeItsCommit) {
  Transaction transaction(handle());
  ASSERT_TRUE(transaction.send({.routing_key = "q", .body = "due"}, {.delay = 2s}));
  transaction.start_clocks();
  broker.advance(2s);

  ASSERT_TRUE(transaction.commit());

  EXPECT_EQ(drain("q"), Bodies{"due"});
}

TEST_F(Holding, TheLastResortTakesAMessageEvenIfTheBrokerDiesOnTheWay) {
  publish("q", "poison");
  settle(pull("q", with_last_resort).value(), Settlement::Fail);
  ASSERT_FALSE(has_queue("dead"));

  ASSERT_TRUE(handle().settle(pull("q", with_last_resort)->lease, Settlement::Fail));
  broker.host().stop();
  restart();

  EXPECT_EQ(drain("dead"), Bodies{"poison"});
  EXPECT_EQ(drain("q"), Bodies{});
}

TEST_F(Holding, AQueuesOwnRulesComeBeforeTheLastResort) {
  declare("own");
  declare("ruled", {.rules = {.dead_letter_exchange = "", .dead_letter_key = "own"}});
  publish("ruled", "bad");

  settle(pull("ruled", with_last_resort).value(), Settlement::Reject);

  EXPECT_EQ(drain("own"), Bodies{"bad"});
  EXPECT_FALSE(has_queue("dead"));
}

TEST_F(Holding, AGroupsTimeToLiveIsItsOwn) {
  declare_group("q", "brief");
  ASSERT_TRUE(GroupHandle(handle(), "q", "brief").set_rules({1s, "expired"}));
  publish("q", "job");
  restart();

  broker.advance(2s);

  EXPECT_EQ(drain("q", "brief"), Bodies{});
  EXPECT_EQ(drain("expired"), Bodies{"job"});
  EXPECT_EQ(drain("q"), Bodies{"job"});
}

TEST_F(Holding, AnAmendmentHasALimitAndGoesWithItsMessage) {
  publish("q", "job");
  const Received message = pull("q").value();

  EXPECT_EQ(
      error_of(handle().amend(message.lease, {{"big", {std::string(amendment_size_max, 'x')}}})),
      Error::LimitReached);
  EXPECT_TRUE(handle().amend(message.lease, {{"small", {1}}}));
  EXPECT_GT(broker.host().state().remarks_size(), 0U);
  settle(message);
  EXPECT_EQ(broker.host().state().remarks_size(), 0U);
}

TEST_F(Holding, ADeletedQueueTakesItsDelayedMessagesWithIt) {
  ASSERT_TRUE(handle().send("q", {.routing_key = "q", .body = "later"}, {.delay = 1h}));

  ASSERT_TRUE(handle().delete_queue("q"));

  EXPECT_TRUE(broker.host().state().delayed().empty());
}

}  // namespace
}  // namespace koine::test::holding_test
