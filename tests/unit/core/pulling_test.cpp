#include "support/broker_test.h"

namespace koine::test::pulling_test {
namespace {

class Pulling : public BrokerTest {
 protected:
  Pulling() { declare("q", {.order = PartitionOrder::ByKey}); }

  /// A body's first letter is its ordering key.
  void send(const Bodies& bodies, Millis delay = {}) {
    for (const std::string& body : bodies) {
      ASSERT_TRUE(handle().send("q", {.format = Format::Stomp, .body = body},
                                {.delay = delay, .ordering_key = ByteView(body).substr(0, 1)}));
    }
    broker.run();
  }

  /// One receive of several messages, which stay in `held`.
  Bodies receive(std::size_t count) {
    const TakeSpec spec{.lease_duration = 30s, .taker = handle().new_taker()};
    Bodies bodies;
    while (bodies.size() < count) {
      const std::optional<Received> message = pull("q", spec);
      if (!message) break;
      held[bodies.emplace_back(message->body)] = *message;
    }
    return bodies;
  }

  QueueInfo info() { return *handle().find_queue("q"); }

  std::map<std::string, Received> held;
};

TEST_F(Pulling, AKeyIsBlockedWhileAnyOfItsMessagesIsLeased) {
  send({"a1", "a2", "a3", "b1", "b2"});
  EXPECT_EQ(receive(2), (Bodies{"a1", "a2"}));
  EXPECT_EQ(receive(1), Bodies{"b1"});
  settle(held["a1"]);
  EXPECT_EQ(receive(9), Bodies{});

  settle(held["a2"]);
  settle(held["b1"]);
  EXPECT_EQ(receive(9), (Bodies{"a3", "b2"}));
}

TEST_F(Pulling, OrderSurvivesATimeoutAndARestart) {
  send({"a1", "a2", "a3"});
  EXPECT_EQ(receive(2), (Bodies{"a1", "a2"}));
  ASSERT_TRUE(handle().renew(held["a2"].lease, 60s));
  broker.advance(30s);
  EXPECT_EQ(error_of(handle().renew(held["a1"].lease, 60s)), Error::StaleLease);
  EXPECT_EQ(receive(9), Bodies{});
  broker.advance(30s);
  EXPECT_EQ(receive(2), (Bodies{"a1", "a2"}));

  restart();
  EXPECT_EQ(receive(1), Bodies{"a1"});
  EXPECT_EQ(receive(1), Bodies{});
}

TEST_F(Pulling, AConsumerGetsAKeyWhenItIsFreed) {
  send({"a1", "a2", "b1"});
  receive(1);
  Inbox& inbox = subscribe("q");
  EXPECT_EQ(inbox.take_bodies(), Bodies{"b1"});
  settle(held["a1"]);
  EXPECT_EQ(inbox.take_bodies(), Bodies{"a2"});
}

TEST_F(Pulling, AConsumerThatWouldPassOverMessagesIsRefused) {
  EXPECT_EQ(error_of(client().subscribe("q", {.not_from = 1})), Error::FilterBreaksOrder);
}

TEST_F(Pulling, AResendLeavesOtherKeysBlocked) {
  send({"a1", "a2", "b1"});
  receive(1);
  Inbox& inbox = subscribe("q");
  settle(inbox.take(), Settlement::Resend);
  EXPECT_EQ(inbox.take_bodies(), Bodies{"b1"});
}

TEST_F(Pulling, ReadyLeasedAndDelayedMessagesAreCountedAndPurged) {
  send({"a", "b", "c"});
  send({"d"}, 1h);
  restart();
  receive(1);
  EXPECT_EQ(std::tuple(info().ready_count, info().leased_count, info().delayed_count),
            std::tuple(2U, 1U, 1U));

  ASSERT_TRUE(handle().purge_queue("q", PurgeScope::Everything));
  EXPECT_EQ(info().leased_count + info().delayed_count, 0U);
  broker.advance(1h + 1s);
  EXPECT_EQ(receive(9), Bodies{});
}

TEST_F(Pulling, NewRulesAndNotesLastAndHoldForWhatIsThere) {
  declare("dead");
  send({"poison", "old"});
  ASSERT_TRUE(handle().set_note("q", "colour", "red"));
  ASSERT_TRUE(handle().set_rules("q", {.max_age = 60s,
                                       .dead_letter_exchange = "",
                                       .dead_letter_key = "dead",
                                       .delivery_limit = 0}));
  broker.run();
  cut_power_and_restart();
  restart();
  EXPECT_EQ(info().notes->at("colour"), "red");

  receive(1);
  broker.advance(61s);
  EXPECT_EQ(info().ready_count, 0U);
  EXPECT_EQ(drain("dead"), Bodies{"poison"});
}

TEST_F(Pulling, ARepeatOfADelayedMessageGivesTheFirstTag) {
  const auto send_as = [this](std::uint64_t tag) {
    return *handle().send("q", {.format = Format::Stomp},
                          {.delay = 1s, .identity = Identity{{'k'}, 60s, tag, true}});
  };
  EXPECT_FALSE(send_as(7).repeat_of);
  restart();
  EXPECT_EQ(send_as(8).repeat_of, 7U);
  EXPECT_EQ(info().delayed_count, 1U);
}

}  // namespace
}  // namespace koine::test::pulling_test
