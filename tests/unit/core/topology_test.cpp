#include "support/broker_test.h"

namespace koine::test::topology_test {
namespace {

using Topology = BrokerTest;

TEST_F(Topology, ANameMustBeFreeAndOfALawfulLength) {
  declare("q");
  EXPECT_EQ(error_of(handle().create_queue("q", {})), Error::NameTaken);
  EXPECT_EQ(error_of(handle().create_queue("", {})), Error::InvalidName);
  EXPECT_EQ(error_of(handle().create_queue(std::string(256, 'q'), {})), Error::InvalidName);
  EXPECT_TRUE(handle().create_queue(std::string(255, 'q'), {}));
}

TEST_F(Topology, EachLimitIsARefusal) {
  broker.options().host.limits = {
      .queues = 1, .groups_per_queue = 1, .exchanges = 1, .bindings = 1, .consumers = 1};
  restart();
  declare("q");
  declare_exchange("x", {});
  bind("x", "q", "k");
  subscribe("q");

  EXPECT_EQ(error_of(handle().create_queue("r", {})), Error::LimitReached);
  EXPECT_EQ(error_of(handle().ensure_group("q", "g", {})), Error::LimitReached);
  EXPECT_EQ(error_of(handle().create_exchange("y", {})), Error::LimitReached);
  EXPECT_EQ(error_of(handle().bind({"x", "q", false, "l"})), Error::LimitReached);
  EXPECT_EQ(error_of(client().subscribe("q")), Error::LimitReached);
  EXPECT_TRUE(handle().bind({"x", "q", false, "k"}));
}

TEST_F(Topology, DeletingAQueueHonoursItsConditionsAndCancelsItsConsumers) {
  declare("q");
  publish_all("q", {"leased", "ready"});
  Inbox& inbox = subscribe("q", {.credit = {.messages = 1}});

  EXPECT_EQ(error_of(handle().delete_queue("q", {.if_unused = true})), Error::QueueInUse);
  EXPECT_EQ(error_of(handle().delete_queue("q", {.if_empty = true})), Error::QueueNotEmpty);
  EXPECT_FALSE(inbox.was_cancelled);
  EXPECT_EQ(*handle().delete_queue("q"), 1U);

  EXPECT_TRUE(inbox.was_cancelled);
  EXPECT_FALSE(has_queue("q"));
}

TEST_F(Topology, APurgeSparesLeasedMessagesAndOtherGroups) {
  declare("q");
  declare_group("q", "audit");
  publish_all("q", {"released", "leased", "fresh"});
  const Received released = *pull("q");
  pull("q");
  settle(released, Settlement::Release);

  EXPECT_EQ(*handle().purge_queue("q"), 2U);
  broker.run();
  cut_power_and_restart();

  EXPECT_EQ(drain("q"), Bodies{"leased"});
  EXPECT_EQ(drain("q", "audit"), (Bodies{"released", "leased", "fresh"}));
}

TEST_F(Topology, AnAutoDeleteQueueGoesWithItsLastConsumerAndNotWithAPull) {
  declare("q", {.auto_delete = true});
  pull("q");
  Inbox& first = subscribe("q");
  Inbox& second = subscribe("q");

  first.subscription.reset();
  EXPECT_TRUE(has_queue("q"));
  second.subscription.reset();
  EXPECT_FALSE(has_queue("q"));
}

TEST_F(Topology, AnExclusiveQueueIsClosedToOthersAndGoesWithItsOwner) {
  TestClient& owner = connect();
  ASSERT_TRUE(owner.handle().create_queue("replies", {.exclusive = true}));
  EXPECT_EQ(error_of(client().subscribe("replies")), Error::QueueLocked);
  EXPECT_EQ(error_of(handle().delete_queue("replies")), Error::QueueLocked);

  Inbox& inbox = **owner.subscribe("replies");
  publish("replies", "anyone may publish");
  EXPECT_EQ(inbox.received.size(), 1U);

  owner.drop();
  EXPECT_FALSE(has_queue("replies"));
}

TEST_F(Topology, AGroupThatIsNotDurableGoesWithItsLastConsumer) {
  declare("news", {.kind = QueueKind::Topic});
  declare_group("news", "visitor", {.durable = false});

  subscribe("news", {.take = {.group = "visitor"}}).subscription.reset();

  EXPECT_EQ(error_of(handle().delete_group("news", "visitor")), Error::GroupNotFound);
}

TEST_F(Topology, AutoDeleteExchangesFallInAChain) {
  declare("q");
  declare_exchange("first", {.auto_delete = true});
  declare_exchange("second", {.auto_delete = true});
  declare_exchange("never bound", {.auto_delete = true});
  ASSERT_TRUE(handle().bind({"first", "second", true}));
  bind("second", "q");
  EXPECT_EQ(error_of(handle().delete_exchange("first", {.if_unused = true})), Error::ExchangeInUse);

  ASSERT_TRUE(handle().delete_queue("q"));

  EXPECT_FALSE(has_exchange("first"));
  EXPECT_FALSE(has_exchange("second"));
  EXPECT_TRUE(has_exchange("never bound"));
}

TEST_F(Topology, ADeletedExchangeTakesItsBindingsWithIt) {
  declare("q");
  declare_exchange("x", {ExchangeType::Topic});
  bind("x", "q", "#", {{"n", {1}}});
  bind("x", "q", "#", {{"n", {2}}});
  ASSERT_TRUE(handle().bind({"x", "x", true, "#"}));

  ASSERT_TRUE(handle().delete_exchange("x"));
  declare_exchange("x", {ExchangeType::Topic});

  EXPECT_FALSE(publish({.exchange = "x", .routing_key = "k"}).routed);
  EXPECT_EQ(broker.host().state().binding_count(), 0U);
}

}  // namespace
}  // namespace koine::test::topology_test
