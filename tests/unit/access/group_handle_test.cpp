#include "support/log_test.h"

namespace koine::test::group_handle_test {
namespace {

template <typename Base>
class WithFourMessages : public Base {
 protected:
  WithFourMessages() {
    this->declare("q", {.partitions = 2});
    this->declare_group("q", "g");
    this->append({"a", "b", "c", "d"});
  }

  Inbox& consume(std::uint64_t credit) {
    return this->subscribe("q", {.take = {.group = "g"}, .credit = {.messages = credit}});
  }
};

using ByOffset = WithFourMessages<LogTest>;
using ByOffsetAcrossARestart = WithFourMessages<ReplayTest>;
INSTANTIATE_TEST_SUITE_P(, ByOffsetAcrossARestart, ReplayTest::both_ways(),
                         ReplayTest::name_of_way);

TEST_F(ByOffset, AcceptingEndsALeaseAndGivesBackItsCredit) {
  Inbox& inbox = consume(1);
  const Received first = inbox.take();

  accept("g", {0, 2});

  EXPECT_EQ(inbox.take_bodies(), Bodies{"c"});
  EXPECT_EQ(error_of(handle().settle(first.lease, Settlement::Release)), Error::StaleLease);
  EXPECT_EQ(ready_count("q"), 4U);
}

TEST_F(ByOffset, TheFloorIsTheLowestOffsetThatIsReadyOrLeased) {
  consume(1);
  accept("g", {1, 3});

  const GroupHandle::Standing standing = *group("g").standing(0);
  EXPECT_EQ(std::tuple(standing.floor, standing.ready_count, standing.leased_count),
            std::tuple(0U, 1U, 1U));
  accept("g", {0, 1});
  EXPECT_EQ(group("g").standing(0)->floor, 3U);
  accept("g", {3, 4});
  EXPECT_EQ(group("g").standing(0)->floor, 4U);
}

TEST_F(ByOffset, AcceptingAheadSettlesNothingThatComesLater) {
  accept("g", {0, UINT64_MAX});
  append({"e"});

  EXPECT_EQ(drain("q", "g"), Bodies{"e"});
}

TEST_F(ByOffset, ARunThatIsBackwardsOrInNoPartitionChangesNothing) {
  accept("g", {3, 1});
  accept("g", {0, 4}, 2);
  rewind("g", UINT64_MAX);
  rewind("g", 0, 2);

  EXPECT_EQ(drain("q", "g"), (Bodies{"a", "b", "c", "d"}));
}

TEST_F(ByOffset, AcceptingMakesRoomInAQueueThatIsFullByBytes) {
  ASSERT_TRUE(handle().set_rules("q", {.max_bytes = 4, .overflow = Overflow::Refuse}));
  settle(*pull("q"), Settlement::Release);
  EXPECT_EQ(error_of(log(Right::Write).admit(1, 1, 0)), Error::LimitReached);

  accept("", {0, 2});

  EXPECT_TRUE(log(Right::Write).admit(1, 2, 0));
  EXPECT_EQ(error_of(log(Right::Write).admit(1, 3, 0)), Error::LimitReached);
}

TEST_F(ByOffset, AnAnswerWaitsUntilTheSettlementIsDurable) {
  broker.commits().set_stalled(true);
  accept("g", {0, 3});
  handle().hold_for_settlements();
  const bool& has_arrived = answer();
  broker.run();
  EXPECT_FALSE(has_arrived);

  broker.commits().set_stalled(false);
  broker.run();
  EXPECT_TRUE(has_arrived);
  cut_power_and_restart();
  EXPECT_EQ(drain("q", "g"), Bodies{"d"});
}

TEST_P(ByOffsetAcrossARestart, ARewindBringsBackWhatIsRetainedFromThereOnForThatGroupAlone) {
  append({"other partition"}, 1);
  drain("q", "g");
  accept("", {2, 3});
  rewind("g", 1);

  recover();

  EXPECT_EQ(drain("q", "g"), (Bodies{"b", "d"}));
  EXPECT_EQ(ready_count("q"), 4U);
}

TEST_P(ByOffsetAcrossARestart, WhatARewindBroughtBackIsHeldAgain) {
  accept("g", {0, 4});
  rewind("g", 3);
  accept("", {0, 4});

  recover();

  EXPECT_EQ(read(), Bodies{"d"});
}

TEST_F(ByOffset, ARewindEndsEveryLeaseAndForgetsFailuresOnlyFromThereOn) {
  Inbox& inbox = consume(2);
  inbox.subscription->release(std::nullopt, Settlement::Fail);
  broker.run();
  inbox.received.clear();

  rewind("g", 1);

  const Received before = inbox.take();
  const Received after = inbox.take();
  EXPECT_EQ(std::tuple(before.body, before.failures), std::tuple("a", 1U));
  EXPECT_EQ(std::tuple(after.body, after.failures), std::tuple("b", 0U));
  EXPECT_EQ(inbox.subscription->unsettled_count(), 2U);
}

TEST_F(ByOffset, AConsumerReleasesOnlyWhatItHoldsItself) {
  Inbox& first = consume(2);
  Inbox& second = consume(2);
  first.received.clear();
  second.received.clear();

  first.subscription->release(Place{0, 2}, Settlement::Release);
  first.subscription->release(Place{7, 0}, Settlement::Release);
  first.subscription->release(Place{0, 1}, Settlement::Release);
  broker.run();
  EXPECT_EQ(first.take_bodies(), Bodies{"b"});

  first.subscription->release(std::nullopt, Settlement::Release);
  broker.run();
  EXPECT_EQ(first.take_bodies(), (Bodies{"a", "b"}));
  EXPECT_EQ(second.take_bodies(), Bodies{});
}

TEST_F(ByOffset, ADeadLetterThatWaitsIsNeitherAcceptedNorBroughtBack) {
  declare("dead", {.rules = {.max_messages = 1, .overflow = Overflow::Refuse}});
  publish("dead", "in the way");
  ASSERT_TRUE(handle().set_rules("q", {.dead_letter_exchange = "", .dead_letter_key = "dead"}));
  settle(*pull("q", {.group = "g"}), Settlement::Reject);

  accept("g", {0, 4});
  rewind("g", 0);

  EXPECT_EQ(drain("q", "g"), (Bodies{"b", "c", "d"}));
  Inbox& dead = subscribe("dead");
  broker.advance(1min);
  EXPECT_EQ(dead.take_bodies(), (Bodies{"in the way", "a"}));
}

}  // namespace
}  // namespace koine::test::group_handle_test
