#include "support/log_test.h"

namespace koine::test::stream_group_test {
namespace {

/// A durable named group on a queue of kind `Log`, which holds three messages of 100 bytes.
class StreamGroup : public ReplayTest {
 protected:
  StreamGroup() {
    declare("q", {.kind = QueueKind::Log, .rules = {.max_bytes = 350}});
    append(bodies(0, 3));
    declare_group("q", "g", {.start = GroupStart::Oldest});
  }

  static Bodies bodies(std::size_t first, std::size_t end) {
    return numbered_range(first, end, 100);
  }
};

INSTANTIATE_TEST_SUITE_P(, StreamGroup, ReplayTest::both_ways(), ReplayTest::name_of_way);

TEST_P(StreamGroup, KeepsItsPlaceAndFreesNothing) {
  accept("g", {0, 2});

  recover();

  EXPECT_EQ(group("g").standing(0)->floor, 2U);
  EXPECT_EQ(drain("q", "g"), bodies(2, 3));
  EXPECT_EQ(read(), bodies(0, 3));
}

TEST_P(StreamGroup, DoesNotHoldBackTrimming) {
  append(bodies(3, 5));

  recover();

  EXPECT_EQ(read(), bodies(2, 5));
  EXPECT_EQ(group("g").standing(0)->floor, 2U);
}

TEST_P(StreamGroup, PassesOverAMessageThatWasTrimmedWhileItWasLeased) {
  ASSERT_EQ(pull("q", {.group = "g"}).value().body, numbered(0, 100));
  append(bodies(3, 5));

  recover();

  EXPECT_EQ(drain("q", "g"), bodies(2, 5));
  EXPECT_EQ(group("g").standing(0)->floor, 5U);
}

TEST_P(StreamGroup, BrowsingLeavesAloneTheLeaseOfATrimmedMessage) {
  recover();
  Inbox& inbox =
      subscribe("q", {.take = {.group = "g", .lease_duration = 1s}, .credit = {.messages = 1}});
  append(bodies(3, 4));
  Place from;
  Bodies seen;
  const auto visit = [&seen](const Sighting& it) {
    seen.emplace_back(it.delivery.message.body);
    return true;
  };

  ASSERT_TRUE(group("g").browse({.shows_taken = true}, from, visit));
  broker.advance(1s);

  EXPECT_EQ(seen, bodies(1, 4));
  EXPECT_EQ(inbox.take_bodies(), bodies(0, 2));
}

TEST_P(StreamGroup, RewindsToTheOldestMessageThatIsLeft) {
  append(bodies(3, 4));
  accept("g", {0, 4});
  rewind("g", 0);

  recover();

  EXPECT_EQ(drain("q", "g"), bodies(1, 4));
}

TEST_P(StreamGroup, ExpiresWithoutTakingAMessage) {
  ASSERT_TRUE(group("g").set_expiry(broker.now().wall + 5min));

  recover();
  broker.advance(5min);

  EXPECT_FALSE(has_group("g"));
  EXPECT_EQ(subscribe("q", {.log_start = {LogStart::Kind::AtOffset}}).take_bodies(), bodies(0, 3));
}

}  // namespace
}  // namespace koine::test::stream_group_test
