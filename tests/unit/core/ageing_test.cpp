#include "support/log_test.h"

namespace koine::test::ageing_test {
namespace {

/// Two looks.
constexpr Duration lateness = 2min;
constexpr GroupSpec from_oldest{.start = GroupStart::Oldest};

using Ages = LogTest;
using AgesAcrossARestart = ReplayTest;
INSTANTIATE_TEST_SUITE_P(, AgesAcrossARestart, ReplayTest::both_ways(), ReplayTest::name_of_way);

TEST_F(Ages, ASettledMessageStaysForItsTimeCountedFromItsOwnArrival) {
  create({.keep_for = 1h});
  declare_group("q", "g");
  append({"early"});
  broker.advance(30min);
  append({"late"});
  accept("g", {0, 2});

  broker.advance(30min - 1ms);
  EXPECT_EQ(read(), (Bodies{"early", "late"}));
  broker.advance(lateness);
  EXPECT_EQ(read(), Bodies{"late"});
  broker.advance(30min);
  EXPECT_EQ(read(), Bodies{});
}

TEST_F(Ages, AfterItsTimeAMessageGoesWhenTheLastDurableGroupSettlesIt) {
  create({.keep_for = 10min});
  declare_group("q", "fast");
  declare_group("q", "slow");
  append({"a", "b", "c"});
  accept("fast", {0, 3});
  accept("slow", {1, 2});

  broker.advance(10min + lateness);
  EXPECT_EQ(read(), (Bodies{"a", "c"}));
  ASSERT_TRUE(handle().delete_group("q", "slow"));
  declare_group("q", "late", from_oldest);
  accept("late", {0, 3});
  broker.advance(lateness);
  EXPECT_EQ(read(), Bodies{});
}

TEST_F(Ages, AQueueWithNoGroupKeepsEverythingWhoeverHasReadIt) {
  create({.keep_for = 10min});
  append({"a"});
  declare_group("q", "passing", {.durable = false, .start = GroupStart::Oldest});
  EXPECT_EQ(drain("q", "passing"), Bodies{"a"});

  broker.advance(2h);

  EXPECT_EQ(read(), Bodies{"a"});
}

TEST_F(Ages, AGroupThatIsNotDurableHoldsNothing) {
  create({.keep_for = 10min});
  declare_group("q", "durable");
  declare_group("q", "passing", {.durable = false});
  append({"a", "b"});
  accept("durable", {0, 1});

  broker.advance(10min + lateness);

  EXPECT_EQ(read(), Bodies{"b"});
  EXPECT_EQ(drain("q", "passing"), Bodies{"b"});
}

TEST_F(Ages, TheFirstQueueStyleConsumerStartsAtTheOldestMessage) {
  create({.keep_for = 1h});
  declare_group("q", "g");
  append({"a", "b"});
  accept("g", {0, 2});
  broker.advance(30min);

  EXPECT_EQ(drain("q"), (Bodies{"a", "b"}));
  EXPECT_EQ(read(), (Bodies{"a", "b"}));
}

TEST_F(Ages, TheGreatestAgeTakesWhatANamedGroupHoldsOrHasLeased) {
  create({.keep_for = 1h, .max_age = 10min});
  declare_group("q", "g");
  append({"leased", "ready"});
  Inbox& inbox = subscribe("q", {.take = {.group = "g"}, .credit = {.messages = 1}});

  broker.advance(10min - 1ms);
  EXPECT_EQ(read(), (Bodies{"leased", "ready"}));
  broker.advance(lateness);

  EXPECT_EQ(read(), Bodies{});
  EXPECT_EQ(error_of(handle().settle(inbox.take().lease, Settlement::Accept)), Error::StaleLease);
  append({"new"});
  EXPECT_EQ(inbox.take_bodies(), Bodies{"new"});
}

TEST_F(Ages, OnlyAGreatestAgeThatWasChosenTakesWhatAWorkGroupInUseHolds) {
  create({.keep_for = 10min, .max_age = 10min});
  EXPECT_FALSE(pull("q"));
  append({"job"});

  broker.advance(1h);
  EXPECT_EQ(ready_count("q"), 1U);
  log(Right::Configure).set_keeping({.keep_for = 10min, .max_age = 10min, .spares_work = false});
  broker.run();
  EXPECT_EQ(ready_count("q"), 0U);
}

TEST_F(Ages, APartitionOverItsSizeLosesItsOldestAtOnceAndTheOthersNothing) {
  create({.keep_for = 1h, .partition_bytes = 300}, 2);
  declare_group("q", "g");
  append(numbered_range(0, 3, 100), 1);

  append(numbered_range(0, 5, 100), 0);

  EXPECT_EQ(read(0), numbered_range(2, 5, 100));
  EXPECT_EQ(read(1), numbered_range(0, 3, 100));
  EXPECT_EQ(group("g").standing(0)->floor, 2U);
}

TEST_F(Ages, APartitionJustOverItsSizeIsTrimmedAtTheNextLook) {
  create({.keep_for = 1h, .partition_bytes = 1000});
  append({numbered(0, 10), numbered(1, 1000)});

  broker.advance(1s);

  EXPECT_EQ(read(), Bodies{numbered(1, 1000)});
}

TEST_F(Ages, TheLastMessageStaysHoweverLargeItIs) {
  create({.keep_for = 1h, .partition_bytes = 100});
  append(numbered_range(0, 2, 500));

  broker.advance(1s);

  EXPECT_EQ(read(), Bodies{numbered(1, 500)});
}

TEST_F(Ages, AWorkGroupThatNobodyUsesGivesUpAfterADayWhatTheNamedGroupsHaveSettled) {
  declare("q");
  declare_group("q", "g");
  append({"settled", "held"});
  accept("g", {0, 1});

  broker.advance(24h - 1ms);
  EXPECT_EQ(ready_count("q"), 2U);
  broker.advance(lateness);

  EXPECT_EQ(drain("q"), Bodies{"held"});
}

TEST_F(Ages, AWorkGroupWithNoNamedGroupBesideItGivesUpNothing) {
  declare("q");
  declare_group("q", "gone");
  append({"job"});
  broker.advance(lateness);
  ASSERT_TRUE(handle().delete_group("q", "gone"));

  broker.advance(25h);

  EXPECT_EQ(ready_count("q"), 1U);
  EXPECT_EQ(broker.host().deadline(), never);
}

TEST_F(Ages, KeepingBeginsWithWhatTheQueueStillHas) {
  declare("q");
  append({"gone", "kept"});
  settle(*pull("q"));

  log(Right::Configure).set_keeping({.keep_for = 1h});

  EXPECT_EQ(drain("q"), Bodies{"kept"});
  EXPECT_EQ(read(), Bodies{"kept"});
}

TEST_F(Ages, AKeptMessageThatExpiresIsDeadLetteredOnce) {
  declare("dead");
  declare("q",
          {.rules = {.message_ttl = 1s, .dead_letter_exchange = "", .dead_letter_key = "dead"}});
  log(Right::Configure).set_keeping({.keep_for = 1h});
  append({"a"});

  broker.advance(2s);

  EXPECT_EQ(drain("dead"), Bodies{"a"});
  EXPECT_EQ(extent(), std::pair(1UL, 1UL));
}

TEST_F(Ages, NoClientCanReachTheKeeper) {
  create({.keep_for = 1h});

  EXPECT_EQ(error_of(handle().ensure_group("q", keeper_name, {})), Error::InvalidName);
  EXPECT_EQ(error_of(handle().delete_group("q", keeper_name)), Error::GroupNotFound);
  EXPECT_EQ(error_of(group(keeper_name).accept(0, {0, 1})), Error::GroupNotFound);
  EXPECT_EQ(*group("").siblings(), Bodies{});
}

TEST_F(Ages, AClockThatGoesBackFreesNothingEarly) {
  create({.keep_for = 1h, .max_age = 1h});
  append({"before"});
  broker.advance(lateness);
  broker.jump_wall_clock(-2h);
  append({"after"});

  broker.advance(3h - lateness - 1ms);
  EXPECT_EQ(read(), (Bodies{"before", "after"}));
  broker.advance(lateness);
  EXPECT_EQ(read(), Bodies{});
}

TEST_F(Ages, AQueueMayBeDeletedWhileItsTimerRuns) {
  create({.keep_for = 1min, .max_age = 1min});
  append({"old"});
  ASSERT_TRUE(handle().delete_queue("q"));
  declare("q");
  append({"new"});

  broker.advance(1min + lateness);

  EXPECT_EQ(read(), Bodies{"new"});
}

TEST_P(AgesAcrossARestart, TheSettingsAndEachMessagesAgeAreKept) {
  const Keeping keeping{10min, 20min, false, 5000};
  create(keeping);
  declare_group("q", "g");
  append({"settled", "held"});
  accept("g", {0, 1});
  broker.advance(8min);

  recover();

  EXPECT_EQ(log(Right::Read).keeping(), keeping);
  broker.advance(2min - 1s);
  EXPECT_EQ(read(), (Bodies{"settled", "held"}));
  broker.advance(lateness);
  EXPECT_EQ(read(), Bodies{"held"});
  broker.advance(10min);
  EXPECT_EQ(read(), Bodies{});
}

TEST_P(AgesAcrossARestart, AWorkGroupThatOnceHadAConsumerGivesUpNothing) {
  declare("q");
  declare_group("q", "g");
  drain("q");
  append({"job"});
  accept("g", {0, 1});

  recover();
  broker.advance(25h);

  EXPECT_EQ(ready_count("q"), 1U);
}

TEST_P(AgesAcrossARestart, TheDayOfAnUnusedWorkGroupGoesOn) {
  declare("q");
  declare_group("q", "g");
  append({"job"});
  accept("g", {0, 1});
  broker.advance(23h);

  recover();

  EXPECT_EQ(ready_count("q"), 1U);
  broker.advance(1h + lateness);
  EXPECT_EQ(ready_count("q"), 0U);
}

}  // namespace
}  // namespace koine::test::ageing_test
