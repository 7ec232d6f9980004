// The process is killed or loses power.
#include <set>

#include "access/transaction.h"
#include "journal/file/format.h"
#include "support/broker_test.h"

namespace koine::test::crash_test {
namespace {

constexpr std::size_t segment_size = 32 * kibibyte;

class Crash : public BrokerTest {
 protected:
  Crash() : BrokerTest({.segment_size = segment_size}) { declare("q"); }

  /// For each n, until `work` finishes unharmed: runs `prepare` on an empty disk, then `work`
  /// until the disk's n-th step, then `crash`, and after a restart `check`.
  void at_every_step(const std::function<void()>& prepare, const std::function<void()>& work,
                     const std::function<void()>& crash, const std::function<void()>& check) {
    std::uint64_t step = 0;
    for (bool was_stopped = true; was_stopped && !HasFailure(); ++step) {
      SCOPED_TRACE("step " + std::to_string(step));
      start_afresh();
      declare("q");
      prepare();
      disk().stop_after(step);
      work();
      was_stopped = disk().has_stopped() || !broker.is_up();
      crash();
      start();
      check();
    }
    EXPECT_GT(step, 2U);
  }

  /// Publishes across several segments while a consumer acks all but the last message, and leaves
  /// time for checkpoints and recycling. Then checks all that the client was told.
  void survive_traffic(const std::function<void()>& crash) {
    const Bodies bodies = numbered_range(0, 6, segment_size / 3);
    std::set<std::string> confirmed, delivered, acked, surely_acked;
    const auto work = [&] {
      confirmed = delivered = acked = surely_acked = {};
      Inbox& inbox = subscribe("q");
      for (const std::string& body : bodies) {
        if (!handle().publish({.routing_key = "q", .body = body})) return;
        client().send([&confirmed, body] { confirmed.insert(body); });
        broker.run();
        if (inbox.received.empty()) return;
        const Received message = inbox.take();
        delivered.insert(message.body);
        if (body == bodies.back()) break;
        settle(message);
        acked.insert(message.body);
        handle().hold_for_settlements();
        client().send([&surely_acked, body] { surely_acked.insert(body); });
      }
      broker.advance(2s);
    };
    at_every_step([] {}, work, crash,
                  [&] {
                    std::set<std::string> missing = confirmed;
                    for (const Received& message : subscribe("q").received) {
                      EXPECT_TRUE(message.body == bodies.at(message.lease.offset));
                      EXPECT_FALSE(surely_acked.contains(message.body));
                      EXPECT_TRUE(message.redelivered || !delivered.contains(message.body));
                      missing.erase(message.body);
                    }
                    for (const std::string& body : missing) EXPECT_TRUE(acked.contains(body));
                  });
    EXPECT_EQ(confirmed.size(), bodies.size());
    EXPECT_FALSE(broker.journal().segments().contains(0));
  }

  /// Has the open batch written, and kills the process before its sync.
  void write_without_sync() {
    broker.host().advance();
    disk().stop_after(1);
    broker.commits().work();
    broker.kill();
  }
};

TEST_F(Crash, F1_AKillAtEveryIoStepLosesNothingThatWasAnswered) {
  survive_traffic([&] { broker.kill(); });
}

TEST_F(Crash, F2_APowerCutAtEveryIoStepLosesNothingThatWasAnswered) {
  survive_traffic([&] { broker.cut_power(Unsynced::Scrambled); });
}

TEST_F(Crash, F3_ATornAppendCannotHurtTheSyncedRecordsBeforeIt) {
  Bodies confirmed;
  for (std::size_t round = 0; round < 40; ++round) {
    publish("q", confirmed.emplace_back(numbered(round)));
    ASSERT_TRUE(handle().create_queue(numbered(round), {}));
    write_without_sync();
    cut_power_and_restart(Unsynced::Scrambled);
  }
  EXPECT_EQ(drain("q"), confirmed);
}

TEST_F(Crash, F4_NoClientSeesAnOffsetThatAPowerCutCouldReuse) {
  Inbox& inbox = subscribe("q");
  publish("q", "synced");
  broker.commits().set_stalled(true);
  publish("q", "lost");
  cut_power_and_restart();
  publish("q", "takes its offset");

  EXPECT_EQ(inbox.take_bodies(), Bodies{"synced"});
  EXPECT_EQ(drain("q"), (Bodies{"synced", "takes its offset"}));
}

TEST_F(Crash, F5_AnAckWhoseMessageNeverReachedTheDiskSwallowsNoOther) {
  subscribe("q", {.take = {.settle_on_delivery = true}});
  start_publish("q", "lost body" + std::string(2 * block_size, 'x'));
  write_without_sync();
  broker.cut_power(Unsynced::Kept);
  const FakeDisk::Spot spot = disk().find("lost body").at(0);
  disk().inode(spot.name).flip_bit(spot.offset, 0);

  start();
  publish("q", "later");
  kill_and_restart();

  EXPECT_EQ(drain("q"), Bodies{"later"});
}

TEST_F(Crash, F6_NoConfirmDependsOnAnUnsyncedName) {
  survive_traffic([&] { broker.cut_power(Unsynced::Dropped); });
}

TEST_F(Crash, F6_AStoreWhoseCreationWasCutShortStarts) {
  bool has_started = false;
  for (std::uint64_t step = 0; !has_started; ++step) {
    broker.cut_power();
    for (const std::string& name : disk().names()) disk().lose_file(name);
    disk().stop_after(step);
    has_started = bool(broker.start());
    broker.cut_power(Unsynced::Scrambled);
    ++broker.options().seed;
    ASSERT_EQ(failure_of(broker.start()), "") << "step " << step;
  }
}

TEST_F(Crash, F7_TheOldFramesOfARecycledFileAreNeverReplayed) {
  for (int round = 0; round < 50; ++round) publish("q", "old body");
  drain("q");
  broker.advance(5s);
  const SegmentId head = broker.host().recorder().head() / segment_size;
  const std::vector<FakeDisk::Spot> spots = disk().find("old body");
  ASSERT_GT(file_format::parse_segment_name(spots.back().name), head);

  // Each restart moves the end of the log one block, until it has crossed the old frames.
  for (int round = 0; round < 80; ++round) {
    kill_and_restart();
    ASSERT_EQ(ready_count("q"), 0U);
  }
}

TEST_F(Crash, F7_APayloadThatLooksLikeAFrameIsNeverReplayed) {
  publish("q", "real");
  const FakeDisk::Spot real = disk().find("real").at(0);
  const std::string frame =
      disk().inode(real.name).durable().substr(block_floor(real.offset), block_size);
  const std::size_t body_start = real.offset % block_size;
  start_publish("q", std::string(block_size - body_start, 'x') + frame);
  write_without_sync();
  broker.cut_power(Unsynced::Kept);
  const FakeDisk::Spot imitation = disk().find(frame).at(1);
  ASSERT_EQ(imitation.offset % block_size, 0U);
  disk().inode(imitation.name).flip_bit(imitation.offset - block_size, 0);

  start();
  kill_and_restart();

  EXPECT_EQ(drain("q"), Bodies{"real"});
}

TEST_F(Crash, F9_AnUnsyncedTailThatRecoveryServesSurvivesAPowerCut) {
  const std::string body = numbered(1, segment_size);
  std::uint64_t served = 0;
  const auto work = [&] {
    start_publish("q", body);
    broker.run();
  };
  const auto kill_then_cut_power = [&] {
    kill_and_restart();
    served = ready_count("q");
    broker.cut_power(Unsynced::Dropped);
  };
  at_every_step([] {}, work, kill_then_cut_power,
                [&] { EXPECT_TRUE(drain("q") == Bodies(served, body)); });
}

TEST_F(Crash, F16_ACrashDuringRecoveryChangesNothing) {
  const auto prepare = [&] {
    declare("transient", {.durable = false});
    publish_all("q", numbered_range(0, 3, segment_size / 2));
    broker.kill();
  };
  const auto recover = [&] {
    if (broker.start()) broker.advance(10ms);
  };
  at_every_step(
      prepare, recover, [&] { broker.cut_power(); },
      [&] {
        EXPECT_TRUE(drain("q") == numbered_range(0, 3, segment_size / 2));
        EXPECT_FALSE(has_queue("transient"));
      });
}

TEST_F(Crash, F16_ACrashDuringCopyForwardChangesNothing) {
  const auto prepare = [&] {
    declare("bulk");
    for (std::size_t round = 0; round < 12; ++round) {
      publish("q", numbered(round));
      publish("bulk", numbered(round, segment_size * 3 / 4));
    }
    restart();
    restart();
    ASSERT_TRUE(handle().delete_queue("bulk"));
  };
  at_every_step(
      prepare, [&] { broker.advance(200ms); }, [&] { broker.cut_power(); },
      [&] { EXPECT_EQ(drain("q"), numbered_range(0, 12)); });
  EXPECT_FALSE(broker.journal().segments().contains(0));
}

TEST_F(Crash, F17_ATransactionWithAFanOutHappensWhollyOrNotAtAll) {
  const std::string body = numbered(1, segment_size / 2);
  std::set<std::uint64_t> outcomes;
  const auto prepare = [&] {
    declare_exchange("x", {ExchangeType::Fanout});
    for (const char* queue : {"a", "b"}) {
      declare(queue);
      bind("x", queue);
    }
    publish("q", "input");
    Transaction transaction(handle());
    transaction.settle({{1, pull("q")->lease}}, Settlement::Accept);
    ASSERT_TRUE(transaction.publish({.exchange = "x", .body = body}));
    ASSERT_TRUE(transaction.publish({.exchange = "x", .body = body}));
    ASSERT_TRUE(transaction.commit());
  };
  at_every_step(
      prepare, [&] { broker.run(); }, [&] { broker.cut_power(); },
      [&] {
        const std::uint64_t commits = 1 - ready_count("q");
        outcomes.insert(commits);
        EXPECT_TRUE(drain("a") == Bodies(2 * commits, body));
        EXPECT_TRUE(drain("b") == Bodies(2 * commits, body));
      });
  EXPECT_EQ(outcomes.size(), 2U);
}

TEST_F(Crash, F17_ADeadLetterIsInExactlyOneQueue) {
  const std::string body = numbered(1, segment_size);
  const auto prepare = [&] {
    declare("work", {.rules = {.dead_letter_exchange = "", .dead_letter_key = "q"}});
    publish("work", body);
    ASSERT_TRUE(handle().settle(pull("work")->lease, Settlement::Reject));
  };
  at_every_step(
      prepare, [&] { broker.advance(10ms); }, [&] { broker.cut_power(); },
      [&] {
        const Bodies dead = drain("q");
        EXPECT_TRUE(drain("work") == Bodies(dead.empty() ? 1 : 0, body));
        EXPECT_TRUE(dead.empty() || dead == Bodies{body});
      });
}

TEST_F(Crash, F19_AMessageThatIsSentAgainAfterItsConfirmWasLostIsKeptOnce) {
  const RawMessage message{Format::Amqp09, "", "q", "", "once"};
  const PublishOptions options{.identity = Identity{{'k'}, 5min}};
  client().set_reading(false);
  publish(message, options);
  cut_power_and_restart();

  EXPECT_TRUE(publish(message, options).repeat_of);
  EXPECT_EQ(drain("q"), Bodies{"once"});
}

TEST_F(Crash, F20_APoisonMessageKeepsItsCountThroughRestartsAndIsDeadLettered) {
  constexpr std::uint32_t limit = 4;
  declare("work",
          {.rules = {.dead_letter_exchange = "", .dead_letter_key = "q", .delivery_limit = limit}});
  publish("work", "poison");
  for (std::uint32_t delivery = 1; delivery <= limit + 1; ++delivery) {
    const Received message = pull("work").value();
    ASSERT_EQ(message.lease.delivery, delivery);
    if (delivery < 3) settle(message, Settlement::Fail);
    broker.advance(10ms);
    delivery % 2 == 0 ? restart() : cut_power_and_restart();
  }

  EXPECT_EQ(ready_count("work"), 0U);
  EXPECT_EQ(drain("q"), Bodies{"poison"});
}

TEST_F(Crash, F25_DelaysThatFellDueDuringALongDowntimeAreReleasedInSlicesAndInOrder) {
  const Bodies bodies = numbered_range(0, 1500);
  for (const std::string& body : bodies) {
    ASSERT_TRUE(handle().publish({.routing_key = "q", .body = body}, {.delay = 1min}));
  }
  ASSERT_TRUE(broker.stop());
  broker.skip(24h);
  ASSERT_TRUE(broker.start());
  const Group& work = *broker.host().state().find_queue("q")->work_group();

  for (std::uint64_t before = 0; before < bodies.size(); before = work.ready_count()) {
    ASSERT_TRUE(broker.host().deadline() <= broker.now().instant || broker.reads().step() ||
                broker.housekeeping().step());
    broker.host().advance();
    ASSERT_LT(work.ready_count() - before, bodies.size());
  }
  restart();

  EXPECT_TRUE(drain("q") == bodies);
}

}  // namespace
}  // namespace koine::test::crash_test
