#include <map>

#include "core/host.h"
#include "support/broker_test.h"
#include "support/random.h"
#include "support/same_for_all.h"

namespace koine::test::backoff_test {

namespace {

class Backoffs : public BrokerTest {
 protected:
  void retry(Backoff backoff, std::uint32_t attempts = 100, const QueueSpec& spec = {}) {
    broker.options().host.policies = std::make_shared<SameForAll>(
        QueueBounds{.handling = {.attempts = attempts, .backoff = backoff, .spare_queue = "dead"}});
    start_afresh();
    declare("q", spec);
  }

  /// How long the message takes to come back after it has failed, to within a millisecond.
  Millis wait_after_failing(Received& message) {
    settle(message, Settlement::Fail);
    for (Millis waited{}; waited < 10s; waited += 1ms) {
      if (const std::optional<Received> again = pull("q")) {
        message = *again;
        return waited - 1ms;
      }
      broker.advance(1ms);
    }
    return Millis::max();
  }
};

TEST_F(Backoffs, WaitsGrowUpToTheLongest) {
  retry({100ms, 3, 500ms, 0});
  publish("q", "a");
  Received message = *pull("q");
  for (const Millis wait : {100ms, 300ms, 500ms, 500ms})
    EXPECT_EQ(wait_after_failing(message), wait);
}

TEST_F(Backoffs, JitterOnlyShortensAWait) {
  retry({100ms, 1, 1h, 0.5});
  publish("q", "a");
  Received message = *pull("q");
  std::set<Millis> waits;
  for (int count = 0; count < 30; ++count) waits.insert(wait_after_failing(message));
  EXPECT_GE(*waits.begin(), 50ms);
  EXPECT_LE(*waits.rbegin(), 100ms);
  EXPECT_GT(waits.size(), 10U);
}

TEST_F(Backoffs, AReleaseThatDoesNotCountDoesNotWait) {
  retry({1h});
  publish("q", "a");
  settle(*pull("q"), Settlement::Release);
  EXPECT_TRUE(pull("q"));
}

TEST_F(Backoffs, AWaitingMessageKeepsItsKeyEvenAfterARestart) {
  retry({10s, 2, 1h, 0}, 100, {.order = PartitionOrder::ByKey});
  for (const auto& [key, body] : {std::pair{"k", "first"}, {"k", "second"}, {"other", "free"}}) {
    publish({Format::Amqp09, "", "q", "", body}, {.ordering_key = key});
  }
  settle(*pull("q"), Settlement::Fail);
  EXPECT_EQ(drain("q"), Bodies{"free"});
  restart();
  EXPECT_FALSE(pull("q"));
  broker.advance(11s);
  EXPECT_EQ(drain("q"), (Bodies{"first", "second"}));
}

TEST_F(Backoffs, PurgingTakesWhatWaits) {
  retry({10s});
  publish("q", "a");
  settle(*pull("q"), Settlement::Fail);
  EXPECT_EQ(*handle().purge_queue("q"), 1U);
  broker.advance(1min);
  EXPECT_FALSE(pull("q"));
}

TEST_F(Backoffs, NoMessageIsLostEarlyOrTriedTooOftenWhateverHappens) {
  constexpr std::uint32_t attempts = 3;
  constexpr std::size_t count = 40;
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    retry({50ms, 2, 1h, 0}, attempts,
          {.order = seed % 2 == 0 ? PartitionOrder::ByKey : PartitionOrder::RoundRobin,
           .rules = {.max_bytes = mebibyte}});
    for (std::size_t number = 0; number < count; ++number) {
      publish({Format::Amqp09, "", "q", "", numbered(number)},
              {.ordering_key = std::to_string(number % 7)});
    }
    std::map<std::string, std::pair<std::uint32_t, WallTime>> failures;
    std::set<std::string> accepted;
    for (int step = 0; step < 600; ++step) {
      if (random.one_in(40)) random.one_in(2) ? restart() : cut_power_and_restart();
      broker.advance(Millis(random.below(20)));
      const std::optional<Received> message = pull("q");
      if (!message) continue;
      auto& [failure_count, due] = failures[message->body];
      ASSERT_FALSE(accepted.contains(message->body));
      ASSERT_EQ(message->failures, failure_count);
      ASSERT_GE(broker.now().wall, due);
      const bool fails = !random.one_in(4);
      if (fails) due = broker.now().wall + (50ms * (1U << failure_count++));
      if (!fails) accepted.insert(message->body);
      settle(*message, fails ? Settlement::Fail : Settlement::Accept);
      handle().hold_for_settlements();
      broker.run();
    }
    EXPECT_EQ(ready_count("q"), 0U);
    EXPECT_EQ(broker.host().state().find_queue("q")->work_group()->ready_bytes, 0U);
    const Bodies dead = drain("dead");
    EXPECT_EQ(dead.size() + accepted.size(), count);
    for (const std::string& body : dead) EXPECT_EQ(failures[body].first, attempts);
  }
}

}  // namespace

}  // namespace koine::test::backoff_test
