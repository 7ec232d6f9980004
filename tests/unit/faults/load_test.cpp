// Time, clients or the sheer amount of work put the broker under strain.
#include "support/broker_test.h"

namespace koine::test::load_test {
namespace {

constexpr std::size_t segment_size = 64 * kibibyte;

class Load : public BrokerTest {
 protected:
  Load() : BrokerTest({.segment_size = segment_size}) {
    declare("q");
    declare("busy");
  }
};

TEST_F(Load, F21_OneStragglerInEachSegmentDoesNotPinTheDisk) {
  constexpr std::size_t rounds = 150;
  std::size_t peak = 0;
  for (std::size_t round = 0; round < rounds; ++round) {
    publish("q", numbered(round, 100));
    publish_all("busy", numbered_range(0, 4, segment_size / 4));
    drain("busy");
    broker.advance(60ms);
    peak = std::max(peak, disk().used());
  }

  EXPECT_LT(peak, 35 * segment_size);
  cut_power_and_restart();
  EXPECT_EQ(drain("q"), numbered_range(0, rounds, 100));
}

TEST_F(Load, F23_AConsumerThatStopsReadingCostsBoundedMemoryAndHarmsNoOther) {
  const Bodies bodies = numbered_range(0, 200, 10'000);
  TestClient& stuck = connect();
  stuck.set_reading(false);
  Inbox& inbox = **stuck.subscribe("q", {.take = {.settle_on_delivery = true}});
  publish_all("q", bodies);
  publish("busy", "flows");

  EXPECT_LE(stuck.link().unsent_size(), Link::congestion_size + 10'001);
  EXPECT_EQ(error_of(stuck.handle().pull("q", {}, inbox)), Error::Busy);
  EXPECT_EQ(drain("busy"), Bodies{"flows"});

  stuck.set_reading(true);
  broker.run();
  EXPECT_TRUE(inbox.take_bodies() == bodies);
}

TEST_F(Load, F25_AJumpOfTheWallClockMovesNoLease) {
  publish("q", "a");
  pull("q", {.lease_duration = 30s});

  broker.jump_wall_clock(24h);
  broker.advance(29s);
  EXPECT_EQ(ready_count("q"), 0U);

  broker.jump_wall_clock(-48h);
  broker.advance(1s);
  EXPECT_EQ(ready_count("q"), 1U);
}

TEST_F(Load, F25_LeasesThatFellDueDuringAPauseEndInSlices) {
  publish_all("q", numbered_range(0, 6000));
  subscribe("q", {.take = {.lease_duration = 1s}}).subscription.reset();

  broker.skip(1h);
  broker.host().advance();
  EXPECT_GT(ready_count("q"), 0U);
  EXPECT_LT(ready_count("q"), 6000U);

  broker.run();
  EXPECT_EQ(ready_count("q"), 6000U);
}

TEST_F(Load, F26_ALateAckDoesNotSettleAnotherConsumersMessage) {
  Inbox& slow = subscribe("q", {.take = {.lease_duration = 30s}});
  publish("q", "alice");
  const Received first = slow.take();
  slow.is_willing = false;
  Inbox& fast = subscribe("q");

  broker.advance(30s);
  const Received second = fast.take();

  EXPECT_EQ(second.lease.delivery, 2U);
  EXPECT_EQ(error_of(handle().settle(first.lease, Settlement::Accept)), Error::StaleLease);
  EXPECT_EQ(error_of(handle().settle(first.lease, Settlement::Release)), Error::StaleLease);
  EXPECT_TRUE(handle().settle(second.lease, Settlement::Accept));
}

TEST_F(Load, F27_AHugePurgeIsAnsweredAtOnceAndCleanedUpInSlices) {
  constexpr std::size_t count = 70'000;
  publish_all("q", Bodies(count));

  EXPECT_EQ(*handle().purge_queue("q"), count);
  broker.host().advance();
  EXPECT_TRUE(broker.host().state().use().needs_sweep());

  broker.run();
  EXPECT_TRUE(broker.host().state().use().segments().empty());
}

TEST_F(Load, F30_ARestartReadsTheLogSinceTheCheckpointAndNotTheBacklog) {
  for (std::size_t round = 0; round < 100; ++round) publish("q", numbered(round, segment_size));
  broker.kill();
  const std::uint64_t before = disk().bytes_read();

  start();

  EXPECT_EQ(ready_count("q"), 100U);
  EXPECT_LT(disk().bytes_read() - before, 25 * segment_size);
}

}  // namespace
}  // namespace koine::test::load_test
