// The disk reports an error, fills up or stalls while the broker runs.
#include "access/transaction.h"
#include "support/broker_test.h"

namespace koine::test::failing_disk_test {
namespace {

using Call = FakeDisk::Call;

constexpr std::size_t segment_size = 64 * kibibyte;
constexpr std::size_t batch_size = 32 * kibibyte;

class FailingDisk : public BrokerTest {
 protected:
  FailingDisk()
      : BrokerTest({.segment_size = segment_size,
                    .host = {.name = "/", .limits = {.batch_size = batch_size}}}) {
    declare("q");
  }

  std::optional<Error> try_publish(std::string_view queue, std::string_view body) {
    return error_of(handle().publish({.routing_key = queue, .body = body}));
  }

  /// Publishes until the host says that the disk is full, and gives what it took.
  Bodies fill(std::string_view queue, std::size_t body_size) {
    disk().fill_up();
    for (Bodies taken;;) {
      const std::string body = numbered(taken.size(), body_size);
      const std::optional<Error> error = try_publish(queue, body);
      if (!error) taken.push_back(body);
      if (error || taken.size() % 50 == 0) broker.run();
      if (error == Error::DiskFull) return taken;
    }
  }

  /// Acks each message in a commit of its own, which is the costliest way.
  Bodies drain_slowly(std::string_view queue) {
    Bodies bodies;
    while (const std::optional<Received> message = pull(queue)) {
      settle(*message);
      handle().hold_for_settlements();
      const bool& answered = answer();
      broker.run();
      if (!answered) break;
      bodies.push_back(message->body);
    }
    return bodies;
  }
};

TEST_F(FailingDisk, F8_AFailedSyncIsNeverTriedAgainOrConfirmed) {
  publish("q", "confirmed");
  disk().fail_once(Call::Sync, std::errc::io_error);
  const bool& confirmed = start_publish("q", "in doubt");
  broker.run();
  const std::uint64_t steps = disk().steps();
  broker.skip(1min);
  broker.host().advance();
  broker.commits().step();
  client().receive();

  EXPECT_FALSE(confirmed);
  EXPECT_EQ(disk().steps(), steps);
  EXPECT_EQ(broker.host().failure().value().message,
            "cannot write /data/000000000000.segment: Input/output error");
  kill_and_restart();
  const std::uint64_t served = ready_count("q");
  cut_power_and_restart();
  EXPECT_EQ(ready_count("q"), served);
  EXPECT_EQ(pull("q").value().body, "confirmed");
}

TEST_F(FailingDisk, F10_ShortAndInterruptedCallsAreFinished) {
  disk().set_stuttering(true);
  const Bodies bodies = numbered_range(0, 40, 20'000);
  publish_all("q", bodies);
  cut_power_and_restart();
  restart();
  EXPECT_TRUE(drain("q") == bodies);
}

TEST_F(FailingDisk, F10_AFailedWriteIsNeverConfirmed) {
  publish("q", "confirmed");
  disk().fail_once(Call::Write, std::errc::io_error);
  const bool& confirmed = start_publish("q", numbered(1, 20'000));
  broker.run();

  EXPECT_FALSE(confirmed);
  EXPECT_TRUE(broker.host().failure());
  kill_and_restart();
  EXPECT_EQ(drain("q"), Bodies{"confirmed"});
}

TEST_F(FailingDisk, F11_AFullDiskIsDrainedHoweverManyCommitsThatTakes) {
  const Bodies taken = fill("q", 200);
  ASSERT_GT(taken.size() * block_size, 10 * segment_size);

  EXPECT_TRUE(drain_slowly("q") == taken);
  broker.advance(5s);
  EXPECT_EQ(try_publish("q", "room again"), std::nullopt);
}

TEST_F(FailingDisk, F11_AReserveThatRanOutWhileHousekeepingLaggedComesBack) {
  for (const bool restarts : {false, true}) {
    disk().set_capacity(FakeDisk::unlimited);
    start_afresh();
    declare("q");
    const std::size_t taken = fill("q", 200).size();
    broker.housekeeping().set_stalled(true);
    std::size_t acked = 0;
    do {
      ASSERT_TRUE(handle().pull("q", {.settle_on_delivery = true}, client().new_inbox()));
      ++acked;
      broker.advance(10ms);
    } while (broker.host().recorder().is_empty());
    ASSERT_LT(acked, taken);

    broker.housekeeping().set_stalled(false);
    restarts ? kill_and_restart() : broker.run();

    EXPECT_EQ(drain_slowly("q").size(), taken - acked + (restarts ? 1 : 0));
  }
}

TEST_F(FailingDisk, F11_AWaitingPublisherIsWokenWhenSpaceIsFreedFromOutside) {
  const std::string body(segment_size, 'x');
  fill("q", 2000);
  broker.advance(1min);
  std::optional<Error> error = try_publish("q", body);
  ASSERT_EQ(error, Error::DiskFull);
  broker.run();

  disk().set_capacity(FakeDisk::unlimited);
  // A stalled door asks again only when the host has made progress.
  for (int tick = 0; tick < 20 && error; ++tick) {
    const std::uint64_t progress = broker.host().progress();
    broker.advance(100ms);
    if (broker.host().progress() != progress) error = try_publish("q", body);
  }
  EXPECT_EQ(error, std::nullopt);
}

TEST_F(FailingDisk, F11_AFullDiskStartsDeclaresAndPurges) {
  const std::size_t taken = fill("q", 2000).size();
  restart();

  declare("another");
  EXPECT_EQ(*handle().purge_queue("q"), taken);
  broker.advance(5s);
  publish("another", "room again");

  cut_power_and_restart();
  EXPECT_EQ(ready_count("q"), 0U);
  EXPECT_EQ(drain("another"), Bodies{"room again"});
}

TEST_F(FailingDisk, F11_ACheckpointThatFoundNoSpaceIsTakenAgainOnceItIsSmaller) {
  disk().fill_up();
  declare("bulky", {.arguments = {{"padding", {std::string(segment_size, 'x')}}}});
  fill("q", 200);
  while (broker.journal().room(Journal::Purpose::Bookkeeping) >= segment_size / 2) {
    pull("q", {.settle_on_delivery = true}).value();
    broker.advance(10ms);
  }
  ASSERT_EQ(broker.journal().replay_floor(), 0U);

  ASSERT_TRUE(handle().delete_queue("bulky"));
  ASSERT_TRUE(handle().purge_queue("q"));
  broker.advance(5s);

  EXPECT_EQ(try_publish("q", "room again"), std::nullopt);
}

TEST_F(FailingDisk, F11_TheEdgeOfALargeMessageDoesNotHoldUpCompaction) {
  declare("bulk");
  publish("bulk", numbered(0, segment_size * 3 / 4));
  publish("q", numbered(1, 3 * segment_size));
  for (std::size_t round = 0; round < 4; ++round) {
    publish("q", numbered(round, segment_size / 4));
    publish("bulk", numbered(round, segment_size * 5 / 8));
  }
  fill("q", 2000);

  ASSERT_TRUE(handle().purge_queue("bulk"));
  broker.advance(5s);

  EXPECT_EQ(broker.host().deadline(), never);
  EXPECT_EQ(try_publish("q", numbered(2, segment_size / 2)), std::nullopt);
}

TEST_F(FailingDisk, F18_ADeadLetterWaitsInItsSourceUntilItsQueueHasRoom) {
  declare("dead", {.rules = {.max_messages = 1, .overflow = Overflow::Refuse}});
  declare("work", {.rules = {.dead_letter_exchange = "", .dead_letter_key = "dead"}});
  publish("dead", "occupant");
  publish("work", "rejected");
  settle(*pull("work"), Settlement::Reject);
  broker.advance(1s);
  cut_power_and_restart();

  EXPECT_EQ(drain("dead"), Bodies{"occupant"});
  broker.advance(1s);

  EXPECT_EQ(drain("dead"), Bodies{"rejected"});
  EXPECT_EQ(ready_count("work"), 0U);
}

TEST_F(FailingDisk, F18_AMoveThatIsRefusedLeavesTheMessageInItsSource) {
  declare("target");
  const std::string body = numbered(1, 3000);
  publish("q", body);
  const std::size_t in_target = fill("target", 2000).size();
  {
    Transaction move(handle());
    move.settle({{1, pull("q")->lease}}, Settlement::Accept);
    ASSERT_TRUE(move.publish({.routing_key = "target", .body = body}));
    EXPECT_EQ(error_of(move.commit()), Error::DiskFull);
  }
  restart();

  EXPECT_EQ(ready_count("target"), in_target);
  EXPECT_EQ(drain("q"), Bodies{body});
}

TEST_F(FailingDisk, F22_WhileASyncStallsConfirmsWaitAndMemoryIsBounded) {
  broker.commits().set_stalled(true);
  const bool& confirmed = start_publish("q", "first");
  const std::string body(1000, 'x');
  std::size_t taken = 0;
  for (int second = 0; second < 60; ++second) {
    while (!try_publish("q", body)) ++taken;
    broker.advance(1s);
  }

  EXPECT_FALSE(confirmed);
  EXPECT_LE(taken * body.size(), 2 * (batch_size + body.size()));
  EXPECT_EQ(try_publish("q", body), Error::Busy);

  broker.commits().set_stalled(false);
  broker.run();
  EXPECT_TRUE(confirmed);
  EXPECT_EQ(try_publish("q", body), std::nullopt);
}

TEST_F(FailingDisk, F22_WhileASyncStallsNothingIsReadThatCannotYetBeCopied) {
  declare("target");
  declare("expiring", {.rules = {.dead_letter_exchange = "", .dead_letter_key = "target"}});
  declare("redriven");
  publish({.routing_key = "expiring", .body = "expired"}, {.time_to_live = 1s});
  publish({.routing_key = "target", .body = "delayed"}, {.delay = 1s});
  publish("redriven", "redriven");
  restart();
  broker.commits().set_stalled(true);
  for (int batch = 0; batch < 2; ++batch) {
    while (!try_publish("q", numbered(0, 1000))) continue;
    broker.advance(10ms);
  }
  const auto reads = broker.reads().submitted();

  ASSERT_TRUE(handle().start_redrive("redriven", {.destination = "target"}));
  broker.advance(2s);
  EXPECT_EQ(broker.reads().submitted(), reads);

  broker.commits().set_stalled(false);
  broker.advance(2s);
  Bodies copied = drain("target");
  std::ranges::sort(copied);
  EXPECT_EQ(copied, (Bodies{"delayed", "expired", "redriven"}));
}

TEST_F(FailingDisk, F24_WithNoDescriptorToSpareTheLogRollsAndThenPublishersWait) {
  disk().set_open_files_max(disk().open_files());
  const Bodies taken = fill("q", 2000);
  EXPECT_GT(taken.size() * 2000, segment_size);
  EXPECT_FALSE(broker.host().failure());

  disk().set_open_files_max(FakeDisk::unlimited);
  cut_power_and_restart();
  EXPECT_TRUE(drain("q") == taken);
}

}  // namespace
}  // namespace koine::test::failing_disk_test
