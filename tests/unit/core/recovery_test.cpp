#include "core/checkpoint.h"
#include "core/record_codec.h"
#include "support/broker_test.h"

namespace koine::test::recovery_test {
namespace {

enum class From : std::uint8_t { Log, Checkpoint };

/// What a restart keeps is the same whether it reads the log or a checkpoint.
class Recovery : public BrokerTest, public ::testing::WithParamInterface<From> {
 protected:
  void recover() {
    if (GetParam() == From::Checkpoint) return restart();
    broker.advance(10ms);
    cut_power_and_restart();
  }
};

INSTANTIATE_TEST_SUITE_P(, Recovery, ::testing::Values(From::Log, From::Checkpoint),
                         [](const auto& from) {
                           return from.param == From::Log ? "FromTheLog" : "FromACheckpoint";
                         });

Table values_of_every_type() {
  Value deepest{1};
  for (int depth = 1; depth < value_depth_max; ++depth) deepest = {Array(1, deepest)};
  Table table{{"deepest", deepest}};
  for (const Value::Variant& value : std::initializer_list<Value::Variant>{
           Value::Null{}, true, std::int8_t{-1}, std::uint8_t{255}, std::int16_t{-2},
           std::uint16_t{2}, -3, 3U, std::int64_t{INT64_MIN}, std::uint64_t{UINT64_MAX}, 0.5F,
           -0.25, Decimal{2, -314}, WallTime(-5ms), std::string("text"), Binary{"\xff"},
           Table{{"inner", {}}}}) {
    table.push_back({"value", {value}});
  }
  return table;
}

TEST_P(Recovery, KeepsDurableTopologyExactly) {
  const Table arguments = values_of_every_type();
  declare("q", {.auto_delete = true, .implicit = true, .partitions = 2, .arguments = arguments});
  declare_exchange("x", {.type = ExchangeType::Topic, .alternate = "y", .arguments = arguments});
  bind("x", "q", "kept.*", arguments);
  bind("x", "q", "removed", arguments);
  ASSERT_TRUE(handle().unbind({"x", "q", false, "removed", arguments}));

  recover();

  const QueueSpec queue = *handle().find_queue("q")->spec;
  EXPECT_TRUE(queue.auto_delete && queue.implicit && queue.partitions == 2);
  EXPECT_TRUE(queue.arguments == arguments);
  EXPECT_EQ((*handle().find_exchange("x"))->alternate, "y");
  EXPECT_TRUE(publish({.exchange = "x", .routing_key = "kept.word"}).routed);
  EXPECT_FALSE(publish({.exchange = "x", .routing_key = "removed"}).routed);
}

TEST_P(Recovery, DropsAllThatIsNotDurable) {
  declare("kept");
  declare("transient", {.durable = false});
  declare("exclusive", {.exclusive = true});
  declare_group("kept", "visitor", {.durable = false});
  declare_exchange("x", {.durable = false});
  publish("transient", "a");

  recover();

  EXPECT_FALSE(has_queue("transient"));
  EXPECT_FALSE(has_queue("exclusive"));
  EXPECT_FALSE(has_exchange("x"));
  EXPECT_EQ(error_of(handle().delete_group("kept", "visitor")), Error::GroupNotFound);
}

TEST_P(Recovery, KeepsExactlyTheUnsettledMessages) {
  declare("q");
  Bodies published;
  for (std::size_t number = 0; number < 700; ++number)
    published.push_back(numbered(number, number));
  publish_all("q", published);
  Bodies unsettled;
  for (const Received& message : subscribe("q").received) {
    if (message.lease.offset % 3 == 0 && message.lease.offset / 256 != 1) {
      unsettled.push_back(message.body);
    } else {
      ASSERT_TRUE(handle().settle(message.lease, Settlement::Accept));
    }
  }

  recover();

  EXPECT_TRUE(drain("q") == unsettled);
}

TEST_P(Recovery, AnEmptyQueueGoesOnFromItsLastOffset) {
  declare("q");
  publish_all("q", {"a", "b"});
  drain("q");

  recover();
  publish("q", "c");

  const Received message = *pull("q");
  EXPECT_EQ(message.lease.offset, 2U);
  EXPECT_FALSE(message.redelivered);
}

TEST_P(Recovery, KeepsTheCountsOfAMessage) {
  declare("q");
  publish("q", "a");
  settle(*pull("q"), Settlement::Fail);
  pull("q");

  recover();

  const Received message = *pull("q");
  EXPECT_EQ(message.lease.delivery, 3U);
  EXPECT_EQ(message.failures, 1U);
}

using Redelivered = BrokerTest;

TEST_F(Redelivered, IsSetAfterACrashThatLostTheRecordOfTheDelivery) {
  declare("q");
  publish_all("q", {"a", "b"});
  pull("q");
  pull("q");

  cut_power_and_restart();
  pull("q");

  const Received second = *pull("q");
  EXPECT_TRUE(second.redelivered);
  EXPECT_EQ(second.lease.delivery, 1U);
  EXPECT_EQ(second.failures, 0U);
}

TEST_F(Redelivered, IsExactAfterACleanStop) {
  declare("q");
  publish_all("q", {"seen", "unseen"});
  pull("q");

  restart();

  EXPECT_TRUE(pull("q")->redelivered);
  EXPECT_FALSE(pull("q")->redelivered);
}

TEST_F(Redelivered, IsExactAfterACrashInAQuietMoment) {
  declare("q");
  publish_all("q", {"seen", "unseen"});
  pull("q");
  broker.advance(200ms);

  cut_power_and_restart();

  EXPECT_TRUE(pull("q")->redelivered);
  EXPECT_FALSE(pull("q")->redelivered);
}

using Replay = BrokerTest;

TEST_F(Replay, RefusesOrAppliesMangledRecordsWithoutCrashing) {
  declare("q", {.partitions = 2});
  declare_group("q", "audit");
  declare_exchange("x", {ExchangeType::Topic});
  bind("x", "q", "a.#", {{"n", {1}}});
  publish_all("q", numbered_range(0, 10));
  settle(*pull("q"), Settlement::Fail);
  std::string good;
  for (const auto& piece : take_checkpoint(broker.host().state())) good += *piece;
  const auto replays = [](ByteView records) {
    State state(mebibyte);
    return bool(record::read_each(records, [&](const auto& it) { return state.apply(it); }));
  };
  ASSERT_TRUE(replays(good));

  Random random(1);
  std::size_t refusals = 0;
  for (int round = 0; round < 1000; ++round) {
    std::string mangled = good;
    char& victim = random.pick(mangled);
    victim = static_cast<char>(random.below(random.one_in(2) ? 20 : 256));
    refusals += replays(mangled) ? 0 : 1;
  }
  EXPECT_GT(refusals, 500U);
}

}  // namespace
}  // namespace koine::test::recovery_test
