#include "support/broker_test.h"

namespace koine::test::storage_test {
namespace {

constexpr std::size_t segment_size = 64 * kibibyte;
constexpr std::size_t cache_size = 64 * kibibyte;

class Storage : public BrokerTest {
 protected:
  Storage()
      : BrokerTest({.segment_size = segment_size,
                    .host = {.name = "/", .limits = {.cache_size = cache_size}}}) {
    declare("q");
    declare("busy");
  }

  /// Leaves one message of "q" in each of `count` segments that are otherwise dead.
  void scatter(std::size_t count) {
    for (std::size_t round = 0; round < count; ++round) {
      publish("q", numbered(round));
      publish_all("busy", numbered_range(0, 8, segment_size / 8));
      drain("busy");
      broker.advance(60ms);
    }
  }

  std::size_t segment_count() { return broker.journal().segments().size(); }
};

TEST_F(Storage, ABodyIsStoredOnceHoweverManyHoldIt) {
  declare_exchange("x", {ExchangeType::Fanout});
  bind("x", "q");
  bind("x", "busy");
  declare_group("q", "audit");

  publish({.exchange = "x", .body = "the one body"});

  EXPECT_EQ(disk().find("the one body").size(), 1U);
  EXPECT_EQ(drain("q", "audit"), Bodies{"the one body"});
  EXPECT_EQ(drain("busy"), Bodies{"the one body"});
}

TEST_F(Storage, AConsumerThatKeepsUpCausesNoRead) {
  Inbox& inbox = subscribe("q");
  for (const std::string& body : numbered_range(0, 100, 1000)) publish("q", body);

  EXPECT_EQ(inbox.received.size(), 100U);
  EXPECT_EQ(broker.reads().submitted(), 0U);
}

TEST_F(Storage, ABacklogFarAboveTheCacheIsReadManyMessagesAtATime) {
  const Bodies bodies = numbered_range(0, 5000, 40);
  publish_all("q", bodies);

  EXPECT_TRUE(drain("q") == bodies);
  EXPECT_GT(broker.reads().submitted(), 0U);
  EXPECT_LT(broker.reads().submitted(), bodies.size() / 10);
}

TEST_F(Storage, PartitionsOfMessagesLargerThanTheCacheDoNotEvictEachOtherForEver) {
  declare("parts", {.partitions = 3});
  const Bodies bodies = numbered_range(0, 6, 2 * cache_size);
  publish_all("parts", bodies);

  Inbox& inbox = **client().subscribe("parts");
  for (int turn = 0; turn < 100; ++turn) {
    broker.host().advance();
    broker.reads().step();
    broker.commits().step();
    client().receive();
  }

  EXPECT_TRUE(inbox.take_bodies() == bodies);
}

TEST_F(Storage, NorDoQueuesOfThem) {
  const Bodies bodies = numbered_range(0, 3, 2 * cache_size);
  publish_all("q", bodies);
  publish_all("busy", bodies);
  publish("q", "pushes the rest out of the newest messages");

  const std::array inboxes{*client().subscribe("q"), *client().subscribe("busy")};
  for (int turn = 0; turn < 100; ++turn) {
    broker.host().advance();
    broker.reads().step();
    broker.commits().step();
    client().receive();
  }

  for (const Inbox* inbox : inboxes) EXPECT_GE(inbox->received.size(), bodies.size());
}

TEST_F(Storage, AFailedReadIsTriedAgainAndLosesNothing) {
  publish("q", "a");
  ASSERT_TRUE(broker.stop());
  broker.reads().set_stalled(true);
  start();
  disk().fail_once(FakeDisk::Call::Open, std::errc::too_many_files_open);
  broker.reads().set_stalled(false);
  Inbox& inbox = subscribe("q");
  EXPECT_TRUE(inbox.received.empty());

  broker.advance(2s);

  EXPECT_EQ(inbox.take_bodies(), Bodies{"a"});
}

TEST_F(Storage, ADrainedOrDeletedBacklogGivesItsSegmentsBack) {
  const std::size_t at_first = segment_count();
  publish_all("q", numbered_range(0, 1000, 1000));
  publish_all("busy", numbered_range(0, 1000, 1000));
  broker.advance(5s);
  ASSERT_GT(segment_count(), 30U);

  drain("q");
  ASSERT_TRUE(handle().delete_queue("busy"));
  broker.advance(5s);

  EXPECT_LE(segment_count(), at_first + 4);
  EXPECT_LE(disk().used(), (at_first + 6) * segment_size);
}

TEST_F(Storage, AStragglerIsCopiedOnceForAllItsQueuesAndStaysLeased) {
  declare("other");
  declare_exchange("x", {ExchangeType::Fanout});
  bind("x", "q");
  bind("x", "other");
  publish({.exchange = "x", .body = "straggler"});
  const Received leased = *pull("q");

  scatter(30);

  EXPECT_FALSE(broker.journal().segments().contains(0));
  const auto position_in = [&](const char* queue) {
    return broker.host().state().find_queue(queue)->partitions[0].index.find(0)->position;
  };
  EXPECT_EQ(position_in("q"), position_in("other"));
  settle(leased);
  restart();
  EXPECT_EQ(drain("other"), Bodies{"straggler"});
  EXPECT_EQ(drain("q"), numbered_range(0, 30));
}

TEST_F(Storage, ADamagedMessageIsNotMadeGoodByBeingCopied) {
  broker.options().host.limits.cache_size = 8 * mebibyte;
  publish("q", "rotten");
  restart();
  const FakeDisk::Spot spot = disk().find("rotten").at(0);
  disk().inode(spot.name).flip_bit(spot.offset, 0);

  scatter(30);

  ASSERT_FALSE(broker.journal().segments().contains(0));
  EXPECT_EQ(drain("q"), numbered_range(0, 30));
  EXPECT_EQ(broker.host().loader().damaged_count(), 1U);
}

TEST_F(Storage, AnUnansweredAckIsDurableWithinTenMilliseconds) {
  publish("q", "a");
  settle(*pull("q"));

  broker.advance(10ms);
  cut_power_and_restart();

  EXPECT_EQ(ready_count("q"), 0U);
}

TEST_F(Storage, ThePublishesOfOneTurnShareASync) {
  const std::uint64_t syncs = disk().count_of(FakeDisk::Call::Sync);
  publish_all("q", numbered_range(0, 500));
  EXPECT_EQ(disk().count_of(FakeDisk::Call::Sync), syncs + 1);
}

}  // namespace
}  // namespace koine::test::storage_test
