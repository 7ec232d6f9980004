#include "support/log_test.h"

namespace koine::test::partition_test {
namespace {

class Partitions : public LogTest {
 protected:
  std::uint32_t partition_for(std::string_view key) {
    return publish({.routing_key = "q"}, {.ordering_key = key}).partition;
  }
};

using PartitionsAcrossARestart = ReplayTest;
INSTANTIATE_TEST_SUITE_P(, PartitionsAcrossARestart, ReplayTest::both_ways(),
                         ReplayTest::name_of_way);

TEST_F(Partitions, AKeyGoesWhereKafkasClientsSendIt) {
  constexpr std::uint32_t count = 61;
  declare("q", {.partitions = count});

  // The hashes are kafka-python's.
  for (const auto& [key, hash] : std::map<std::string, std::uint32_t>{{"a", 584102524},
                                                                      {"ab", 316155434},
                                                                      {"abc", 479470107},
                                                                      {"abcd", 823834100},
                                                                      {"order-1234", 202518744},
                                                                      {"é€", 1912689889}}) {
    EXPECT_EQ(partition_for(key), hash % count) << key;
  }
}

TEST_F(Partitions, MessagesWithNoKeyTakeTurnsWhateverComesBetweenThem) {
  declare("q", {.partitions = 3});

  for (const std::uint32_t partition : {0, 1, 2, 0}) {
    EXPECT_EQ(partition_for(""), partition);
    partition_for("key");
  }
}

TEST_F(Partitions, AConsumerOfOnePartitionLeavesTheOthersToOthers) {
  declare("q", {.partitions = 2});
  Inbox& second = subscribe("q", {.partition = 1});
  append({"a", "b"}, 0);
  append({"c"}, 1);

  EXPECT_EQ(second.take_bodies(), Bodies{"c"});
  EXPECT_EQ(subscribe("q", {.partition = 0}).take_bodies(), (Bodies{"a", "b"}));
}

TEST_F(Partitions, ConsumersThatWereThereBeforeAPartitionAreServedFromIt) {
  declare("q");
  declare_group("q", "g");
  Inbox& worker = subscribe("q");
  Inbox& pinned = subscribe("q", {.take = {.group = "g"}, .partition = 1});
  append({"old"}, 0);

  log(Right::Configure).grow_to(2);
  append({"new"}, 1);

  EXPECT_EQ(worker.take_bodies(), (Bodies{"old", "new"}));
  EXPECT_EQ(pinned.take_bodies(), Bodies{"new"});
}

TEST_F(Partitions, AQueueNeverShrinks) {
  declare("q", {.partitions = 3});

  log(Right::Configure).grow_to(2);

  EXPECT_EQ(log(Right::Read).spec().partitions, 3U);
}

TEST_P(PartitionsAcrossARestart, EachGroupKeepsItsPlaceInPartitionsOlderAndNewerThanItself) {
  declare("q", {.kind = QueueKind::Topic});
  declare_group("q", "gone");
  declare_group("q", "old");
  log(Right::Configure).grow_to(2);
  declare("between");
  declare_group("q", "new");
  ASSERT_TRUE(handle().delete_group("q", "gone"));
  log(Right::Configure).grow_to(3);
  for (const std::uint32_t partition : {0, 1, 2}) append({numbered(partition)}, partition);
  accept("old", {0, 1}, 1);

  recover();
  accept("new", {0, 1}, 2);
  recover();

  EXPECT_EQ(log(Right::Read).spec().partitions, 3U);
  EXPECT_EQ(drain("q", "old"), (Bodies{numbered(0), numbered(2)}));
  EXPECT_EQ(drain("q", "new"), (Bodies{numbered(0), numbered(1)}));
  EXPECT_EQ(extent(2), std::pair(1UL, 1UL));
}

}  // namespace
}  // namespace koine::test::partition_test
