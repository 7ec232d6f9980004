#include "support/broker_test.h"

namespace koine::test::redrive_test {
namespace {

class Redrive : public BrokerTest {
 protected:
  Redrive() : BrokerTest({.host = {.name = "/", .limits = {.cache_size = 64 * kibibyte}}}) {
    declare("dead");
    for (const char* name : {"a", "b"}) {
      declare(name, {.rules = {.dead_letter_exchange = "", .dead_letter_key = "dead"}});
    }
  }

  void reject(std::string_view queue, std::string_view body) {
    publish(queue, body);
    settle(pull(queue).value(), Settlement::Reject);
  }

  std::uint64_t begin(const RedriveSpec& spec = {}) {
    const std::uint64_t id = handle().start_redrive("dead", spec)->id;
    broker.run();
    return id;
  }

  RedriveInfo latest() { return handle().redrives_of("dead")->at(0); }
};

TEST_F(Redrive, EachMessageReturnsToWhereItDied) {
  reject("a", "a1");
  reject("b", "b1");
  reject("a", "a2");
  begin();
  EXPECT_EQ(latest().status, RedriveStatus::Completed);
  EXPECT_EQ(drain("a"), (Bodies{"a1", "a2"}));
  EXPECT_EQ(drain("b"), Bodies{"b1"});
  EXPECT_EQ(ready_count("dead"), 0U);
}

TEST_F(Redrive, ABacklogIsReadBackFromTheDisk) {
  const Bodies bodies = numbered_range(0, 600, kibibyte);
  publish_all("dead", bodies);
  begin({.destination = "a"});
  EXPECT_EQ(drain("a"), bodies);
}

TEST_F(Redrive, ItStopsAtAMessageThatHasNowhereToGo) {
  reject("a", "a1");
  reject("b", "b1");
  ASSERT_TRUE(handle().delete_queue("b"));
  begin();
  EXPECT_EQ(latest().failure, "A message cannot be moved, because the queue 'b' does not exist.");
  EXPECT_EQ(latest().moved_count, 1U);
  EXPECT_EQ(drain("dead"), Bodies{"b1"});
}

TEST_F(Redrive, ItKeepsToItsRateAndLeavesWhatCameLater) {
  publish_all("dead", numbered_range(0, 30));
  begin({.destination = "a", .messages_per_second = 10});
  publish("dead", "later");
  broker.advance(1s);
  EXPECT_NEAR(static_cast<double>(latest().moved_count), 11, 1);
  EXPECT_EQ(error_of(handle().start_redrive("dead", {})), Error::QueueInUse);
  broker.advance(5s);
  EXPECT_EQ(drain("dead"), Bodies{"later"});
}

TEST_F(Redrive, ACancelOrACrashLeavesEachMessageInOnePlace) {
  publish_all("dead", numbered_range(0, 30));
  const RedriveSpec slow{.destination = "a", .messages_per_second = 10};
  ASSERT_TRUE(*handle().cancel_redrive("dead", begin(slow)));
  broker.advance(5s);
  EXPECT_EQ(ready_count("a"), latest().moved_count);

  begin(slow);
  broker.advance(1s);
  cut_power_and_restart();
  EXPECT_TRUE(handle().redrives_of("dead")->empty());
  const Bodies moved = drain("a");
  EXPECT_EQ(moved, numbered_range(0, moved.size()));
  EXPECT_EQ(drain("dead"), numbered_range(moved.size(), 30));
}

TEST_F(Redrive, ADeliveryLimitWaitsForAMissingDeadLetterQueue) {
  declare("c",
          {.rules = {.dead_letter_exchange = "", .dead_letter_key = "late", .delivery_limit = 0}});
  publish("c", "poison");
  settle(pull("c").value(), Settlement::Fail);
  declare("late");
  settle(pull("c").value(), Settlement::Fail);
  EXPECT_EQ(drain("late"), Bodies{"poison"});
}

}  // namespace
}  // namespace koine::test::redrive_test
