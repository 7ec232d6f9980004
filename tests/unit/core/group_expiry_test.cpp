#include "core/group_notes.h"
#include "support/log_test.h"

namespace koine::test::group_expiry_test {
namespace {

template <typename Base>
class WithAGroup : public Base {
 protected:
  WithAGroup() {
    this->declare("q", {.kind = QueueKind::Topic});
    this->declare_group("q", "g");
  }

  void expire_in(Millis time) {
    ASSERT_TRUE(this->group("g").set_expiry(this->broker.now().wall + time));
    this->broker.run();
  }
};

using Expiry = WithAGroup<LogTest>;
using ExpiryAcrossARestart = WithAGroup<ReplayTest>;
INSTANTIATE_TEST_SUITE_P(, ExpiryAcrossARestart, ReplayTest::both_ways(), ReplayTest::name_of_way);

TEST_F(Expiry, AGroupGoesAtItsTimeWithWhatItAloneHeld) {
  append({"a"});
  expire_in(1h);

  broker.advance(1h - 1ms);
  EXPECT_TRUE(has_group("g"));
  broker.advance(1ms);

  EXPECT_FALSE(has_group("g"));
  EXPECT_EQ(read(), Bodies{});
}

TEST_F(Expiry, TheLatestTimeCountsWhetherItIsLaterOrSooner) {
  expire_in(10s);
  expire_in(1h);
  broker.advance(30s);
  EXPECT_TRUE(has_group("g"));

  expire_in(1s);
  broker.advance(1s);
  EXPECT_FALSE(has_group("g"));
}

TEST_F(Expiry, AGroupStaysUntilItsConsumerHasLeft) {
  Inbox& inbox = subscribe("q", {.take = {.group = "g"}});
  expire_in(1s);
  broker.advance(10min);
  EXPECT_FALSE(inbox.was_cancelled);

  inbox.subscription.reset();
  broker.advance(1min);
  EXPECT_FALSE(has_group("g"));
}

TEST_F(Expiry, ANewGroupDoesNotInheritTheTimeOfItsNamesake) {
  expire_in(1s);
  ASSERT_TRUE(handle().delete_group("q", "g"));
  declare_group("q", "g");

  broker.advance(2min);

  EXPECT_TRUE(has_group("g"));
}

TEST_P(ExpiryAcrossARestart, TheTimeIsKept) {
  const WallTime due = broker.now().wall + 1h;
  expire_in(1h);

  recover();

  EXPECT_EQ(group("g").standing()->expiry, due);
  broker.advance(1h);
  EXPECT_FALSE(has_group("g"));
}

TEST_P(ExpiryAcrossARestart, ATimeThatWasTakenBackStaysSo) {
  expire_in(1s);
  ASSERT_TRUE(group("g").set_expiry(std::nullopt));

  recover();
  broker.advance(1h);

  EXPECT_TRUE(has_group("g"));
}

TEST_F(Expiry, ClientsHaveAMinuteToComeBackAfterALongStop) {
  expire_in(1h);
  ASSERT_TRUE(broker.stop());
  broker.skip(2h);
  start();

  broker.advance(1min - 1ms);
  EXPECT_TRUE(has_group("g"));
  broker.advance(1ms);
  EXPECT_FALSE(has_group("g"));
}

TEST_P(ExpiryAcrossARestart, AGroupTakesItsOwnNotesWithItAndNoOthers) {
  declare_group("q", "g/0");
  const std::string others = group_note_prefix("g/0") + "offset";
  ASSERT_TRUE(group("g").set_note(group_note_prefix("g") + "0/offset", "1"));
  ASSERT_TRUE(group("g/0").set_note(others, "2"));
  expire_in(1s);
  broker.advance(1s);

  recover();

  EXPECT_EQ(log(Right::Read).notes(), (Notes{{others, "2"}}));
}

TEST(GroupNotes, ANameSplitsBackIntoItsGroupAndTheRest) {
  const std::string name = group_note_prefix("a/1/b") + "c/d";

  EXPECT_EQ(split_group_note(name).value().group, "a/1/b");
  EXPECT_EQ(split_group_note(name).value().rest, "c/d");
  for (const char* other : {"other/1/a/", "group/", "group/1", "group/x/a/", "group/2/a/"}) {
    EXPECT_FALSE(split_group_note(other)) << other;
  }
}

}  // namespace
}  // namespace koine::test::group_expiry_test
