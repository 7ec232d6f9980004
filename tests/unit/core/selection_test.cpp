#include <fmt/core.h>

#include <algorithm>

#include "support/broker_test.h"
#include "support/number_codec.h"
#include "support/random.h"

namespace koine::test::selection_test {
namespace {

/// As long as a filter may be, and takes the messages whose `x` is `number`.
std::string costly(int number) {
  std::string text = fmt::format("{} == x", number);
  while (text.size() + 2 <= filter_size_max) text += "*1";
  return text;
}

class Selecting : public BrokerTest {
 protected:
  Selecting() {
    broker.codecs().add(NumberCodec::instance());
    declare("q");
  }

  /// Runs nothing, unless the host asks the publisher to wait.
  void enqueue(int x, const std::string& body, std::string_view queue = "q") {
    const std::string head(1, static_cast<char>(x));
    const RawMessage message{Format::Amqp09, "", queue, head, body};
    if (!handle().publish(message)) publish(message);
  }

  /// Each message's body is its number.
  void post(std::initializer_list<int> numbers, std::string_view queue = "q") {
    for (const int x : numbers) enqueue(x, std::to_string(x), queue);
    broker.run();
  }

  Inbox& select(const std::string& text, ConsumerSpec spec = {}, std::string_view queue = "q") {
    spec.filter = expression(text);
    return subscribe(queue, spec);
  }

  Inbox& listen(const std::string& group, const std::string& text, ConsumerSpec spec = {}) {
    declare_group("topic", group, {.durable = false});
    spec.take = {.group = group, .settle_on_delivery = true};
    spec.is_listener = true;
    return select(text, spec, "topic");
  }

  std::uint64_t retained(std::string_view queue) {
    return broker.host().state().find_queue(queue)->partitions.front().index.retained().size();
  }
};

TEST_F(Selecting, AMessageThatNobodyTakesIsPutAsideAndBlocksNothing) {
  Inbox& positive = select("x > 0");
  post({0, 1, 0, 2});
  EXPECT_EQ(positive.take_bodies(), (Bodies{"1", "2"}));
  EXPECT_EQ(ready_count("q"), 2U);

  EXPECT_EQ(select("x == 0").take_bodies(), (Bodies{"0", "0"}));
}

TEST_F(Selecting, RedeliveriesComeFirstThenWhatWasPutAsideThenTheNew) {
  Inbox& first = select("x == 2");
  post({1, 2});
  first.subscription.reset();
  settle(first.take(), Settlement::Release);
  post({3});

  EXPECT_EQ(select("x > 0").take_bodies(), (Bodies{"2", "1", "3"}));
}

TEST_F(Selecting, AFullConsumerHoldsUpNoOtherAndKeepsItsOrder) {
  Inbox& slow = select("x < 10", {.credit = {.messages = 1}});
  Inbox& fast = select("x >= 10");
  post({1, 2, 10, 3, 11});
  EXPECT_EQ(fast.take_bodies(), (Bodies{"10", "11"}));

  for (const char* body : {"1", "2", "3"}) {
    ASSERT_EQ(slow.received.size(), 1U);
    const Received message = slow.take();
    EXPECT_EQ(message.body, body);
    settle(message);
  }
}

TEST_F(Selecting, ConsumersWithDifferentFiltersTakeTurnsStartingWithTheFirst) {
  Inbox& first = select("x > 0");
  Inbox& second = subscribe("q");
  Inbox& third = select("x < 100");
  post({1, 2, 3, 4, 5});
  EXPECT_EQ(first.take_bodies(), (Bodies{"1", "4"}));
  EXPECT_EQ(second.take_bodies(), (Bodies{"2", "5"}));
  EXPECT_EQ(third.take_bodies(), Bodies{"3"});
}

TEST_F(Selecting, MessagesSpillFromAFullConsumerUnlessItIsStrict) {
  for (const std::string filter : {"", "x > 0"}) {
    for (const bool is_strict : {false, true}) {
      Inbox& low = subscribe("q", {.take = {.settle_on_delivery = true}});
      Inbox& high =
          select(filter, {.credit = {.messages = 1}, .priority = 1, .is_strict = is_strict});
      post({1, 2});
      EXPECT_EQ(high.received.size(), 1U);
      EXPECT_EQ(low.take_bodies(), is_strict ? Bodies{} : Bodies{"2"}) << filter;

      high.subscription.reset();
      broker.run();
      EXPECT_EQ(low.take_bodies(), is_strict ? Bodies{"2"} : Bodies{}) << filter;
      low.subscription.reset();
    }
  }
}

TEST_F(Selecting, APausedStrictConsumerHoldsBackOnlyWhatItTakes) {
  select("x > 0", {.credit = {.messages = 0}, .priority = 1, .is_strict = true});
  Inbox& rest = subscribe("q");
  post({1, 0, 2, 0});
  EXPECT_EQ(rest.take_bodies(), (Bodies{"0", "0"}));
}

TEST_F(Selecting, ANewcomerOfHigherPriorityGetsItsShareOfABacklog) {
  Inbox& low = select("x > 0", {.credit = {.messages = 1}});
  post({1, 2, 3});
  ASSERT_TRUE(handle().settle(low.take().lease, Settlement::Accept));

  EXPECT_EQ(select("x > 1", {.priority = 1}).take_bodies(), (Bodies{"2", "3"}));
  EXPECT_TRUE(low.received.empty());
}

TEST_F(Selecting, AConsumerFarBehindCatchesUpFromTheDiskInOrder) {
  broker.options().host.limits.cache_size = 64 * kibibyte;
  restart();
  Inbox& slow = select("x == 0", {.take = {.settle_on_delivery = true}});
  Inbox& fast = select("x == 1", {.take = {.settle_on_delivery = true}});
  slow.is_willing = false;
  std::array<Bodies, 3> expected;
  for (std::size_t number = 0; number < 18'000; ++number) {
    enqueue(static_cast<int>(number % 3), expected[number % 3].emplace_back(numbered(number)));
  }
  broker.run();
  EXPECT_TRUE(fast.take_bodies() == expected[1]);

  slow.is_willing = true;
  handle().resume_deliveries();
  broker.run();
  EXPECT_TRUE(slow.take_bodies() == expected[0]);
  EXPECT_TRUE(drain("q") == expected[2]);
}

TEST_F(Selecting, WhatWasPutAsideIsNotReadAgainWhenOthersComeAndGo) {
  broker.options().host.limits.cache_size = 64 * kibibyte;
  restart();
  Inbox& inbox = select("x == 1", {.credit = {.messages = 1}});
  for (std::size_t number = 0; number < 3000; ++number) enqueue(0, numbered(number, 100));
  broker.run();
  const auto reads = broker.reads().submitted();

  for (int round = 0; round < 5; ++round) {
    select("x == 1").subscription.reset();
    post({1});
    settle(inbox.take(), Settlement::Release);
    settle(inbox.take());
  }
  EXPECT_EQ(broker.reads().submitted(), reads);
}

TEST_F(Selecting, AGroupThatEndsWithItsConsumerKeepsNothingThatItDoesNotTake) {
  declare("topic", {.kind = QueueKind::Topic});
  Inbox& inbox = select("x == 1", {.take = {.settle_on_delivery = true}}, "topic");
  post({0, 1, 2}, "topic");
  EXPECT_EQ(inbox.take_bodies(), Bodies{"1"});
  EXPECT_EQ(retained("topic"), 0U);
}

TEST_F(Selecting, APlannedGroupGetsOnlyWhatItsFiltersTakeAcrossRestarts) {
  declare("topic", {.kind = QueueKind::Topic});
  const std::vector<GroupPlan> plan{{"ends", {expression("x == 1"), expression("x == 3")}},
                                    {"high", {expression("x > 2")}}};
  ASSERT_TRUE(handle().plan_groups("topic", plan));
  post({0, 1}, "topic");
  kill_and_restart();
  post({2, 3}, "topic");
  restart();
  post({0, 4}, "topic");

  EXPECT_EQ(retained("topic"), 3U);
  EXPECT_EQ(drain("topic", "ends"), (Bodies{"1", "3"}));
  EXPECT_EQ(drain("topic", "high"), (Bodies{"3", "4"}));
}

TEST_F(Selecting, ANewPlanDeletesOnlyTheGroupsOfTheOldOne) {
  declare("topic", {.kind = QueueKind::Topic});
  declare_group("topic", "own");
  ASSERT_TRUE(handle().plan_groups("topic", std::vector<GroupPlan>{{"old"}, {"kept"}}));
  post({1}, "topic");
  restart();
  ASSERT_TRUE(handle().plan_groups("topic", std::vector<GroupPlan>{{"kept"}, {"new"}}));
  post({2}, "topic");

  EXPECT_EQ(drain("topic", "own"), (Bodies{"1", "2"}));
  EXPECT_EQ(drain("topic", "kept"), (Bodies{"1", "2"}));
  EXPECT_EQ(drain("topic", "new"), Bodies{"2"});
  EXPECT_EQ(retained("topic"), 0U);
}

TEST_F(Selecting, TheWorkGroupsFilterGoesWithItsPlan) {
  ASSERT_TRUE(handle().plan_groups("q", std::vector<GroupPlan>{{"", {expression("x == 1")}}}));
  post({0, 1});
  ASSERT_TRUE(handle().plan_groups("q", {}));
  post({2});
  EXPECT_EQ(drain("q"), (Bodies{"1", "2"}));
}

TEST_F(Selecting, ABroadcastReachesTheListenersThatAreActiveAtThatInstant) {
  declare("topic", {.kind = QueueKind::Topic, .durable = false});
  post({1}, "topic");
  Inbox& low = listen("low", "");
  Inbox& even = listen("even", "x % 2 == 0");
  Inbox& paused = listen("paused", "", {.credit = {.messages = 0}});
  post({2, 3}, "topic");
  Inbox& high = listen("high", "", {.priority = 1});
  post({4}, "topic");
  high.subscription.reset();
  post({5}, "topic");

  EXPECT_EQ(low.take_bodies(), (Bodies{"2", "3", "5"}));
  EXPECT_EQ(even.take_bodies(), (Bodies{"2", "4"}));
  EXPECT_EQ(high.take_bodies(), Bodies{"4"});
  EXPECT_TRUE(paused.received.empty());
  EXPECT_EQ(retained("topic"), 0U);
}

TEST_F(Selecting, AGroupsFilterDoesNotWakeAListenerThatIsPausedOrOutranked) {
  declare("topic", {.kind = QueueKind::Topic, .durable = false});
  for (const char* group : {"low", "high", "paused"}) {
    declare_group("topic", group, {.durable = false});
    ASSERT_TRUE(handle().filter_group("topic", group, expression("x > 0")));
  }
  Inbox& low = listen("low", "");
  Inbox& high = listen("high", "", {.priority = 1});
  listen("paused", "x < 9", {.credit = {.messages = 0}});
  post({0, 1}, "topic");

  EXPECT_TRUE(low.received.empty());
  EXPECT_EQ(high.take_bodies(), Bodies{"1"});
  EXPECT_EQ(retained("topic"), 0U);
}

TEST_F(Selecting, CostlyFiltersShareOneMessageOutOverSeveralTurns) {
  std::vector<Inbox*> inboxes(200);
  for (int number = 0; number < 200; ++number) inboxes[number] = &select(costly(number));
  Inbox& rest = select("", {.priority = -1});
  enqueue(0, "first");
  broker.host().advance();
  EXPECT_EQ(ready_count("q"), 1U);

  post({199, 250, 0, 1, 2, 3, 4, 5, 6, 7, 8, 251, 0});
  EXPECT_EQ(inboxes[0]->take_bodies(), (Bodies{"first", "0", "0"}));
  EXPECT_EQ(inboxes[199]->take_bodies(), Bodies{"199"});
  EXPECT_EQ(rest.take_bodies(), (Bodies{"250", "251"}));
  EXPECT_EQ(ready_count("q"), 0U);
}

TEST_F(Selecting, OnlyANewFilterIsRefusedWhenAGroupHasTooMany) {
  Inbox& leaving = select(costly(0));
  for (int number = 1; number < 256; ++number) select(costly(number));
  Inbox refused(client());
  const ConsumerSpec another{.filter = expression(costly(256))};
  EXPECT_EQ(handle().subscribe("q", another, refused).error(), Error::LimitReached);
  EXPECT_TRUE(handle().subscribe("q", {.filter = expression(costly(1))}, refused));
  EXPECT_TRUE(handle().subscribe("q", {}, refused));

  leaving.subscription.reset();
  EXPECT_TRUE(handle().subscribe("q", another, refused));
}

TEST_F(Selecting, AHostRefusesFiltersPastItsLimitUntilOneGoes) {
  const ConsumerSpec spec{.filter = expression(costly(0))};
  Inbox inbox(client());
  std::vector<std::unique_ptr<Subscription>> subscriptions;
  while (subscriptions.size() < 5000) {
    auto subscription = handle().subscribe("q", spec, inbox);
    if (!subscription) break;
    subscriptions.push_back(std::move(*subscription));
  }
  EXPECT_EQ(subscriptions.size(), 16 * mebibyte / costly(0).size());
  EXPECT_TRUE(handle().subscribe("q", {}, inbox));

  subscriptions.pop_back();
  EXPECT_TRUE(handle().subscribe("q", spec, inbox));
}

TEST_F(Selecting, CostlyListenersMakeThePublisherWaitAndStillGetOnlyTheirOwn) {
  declare("topic", {.kind = QueueKind::Topic, .durable = false});
  std::vector<Inbox*> inboxes(300);
  for (int index = 0; index < 300; ++index) {
    inboxes[index] = &listen(std::to_string(index), fmt::format("x == {}", index % 2));
  }
  // Each filter pays for searching the whole head.
  const std::string long_head(128 * kibibyte, '\0');
  ASSERT_TRUE(handle().publish({Format::Amqp09, "", "topic", long_head, "0"}));
  const RawMessage second{Format::Amqp09, "", "topic", "\1", "1"};
  EXPECT_EQ(handle().publish(second).error(), Error::Busy);
  // The first had spent what a message may before it came to the last listener.
  const Queue& topic = *broker.host().state().find_queue("topic");
  EXPECT_EQ(topic.groups[1]->ready_count(), 0U);
  EXPECT_EQ(topic.groups.back()->ready_count(), 1U);
  publish(second);
  broker.run();

  for (int index = 0; index < 300; ++index) {
    ASSERT_EQ(inboxes[index]->take_bodies(), Bodies{std::to_string(index % 2)});
  }
  EXPECT_EQ(retained("topic"), 0U);
}

/// Consumers come, go and settle at random. Whenever the broker rests, no consumer with room may be
/// without a message that it takes and that no strict one holds back.
class Shuffle : public Selecting, public ::testing::WithParamInterface<int> {
 protected:
  struct Member {
    ConsumerSpec spec;
    Inbox* inbox = nullptr;
    std::deque<Received> held;

    [[nodiscard]] bool has_room() const { return held.size() < spec.credit.messages; }
  };

  bool takes(const Member& member, int x) {
    const std::string head(1, static_cast<char>(x));
    return member.spec.filter.matches(broker.codecs(), {.format = Format::Amqp09, .head = head});
  }

  /// The lowest priority that may have the message.
  int floor_for(int x) {
    int floor = 0;
    for (const Member& member : members) {
      if (member.spec.is_strict && takes(member, x)) floor = std::max(floor, member.spec.priority);
    }
    return floor;
  }

  void join() {
    constexpr std::array filters{"", "x == 0", "x == 1", "x < 3", "x % 2 == 1", "x > 1"};
    const ConsumerSpec spec{.credit = {.messages = random.below(4)},
                            .priority = static_cast<int>(random.below(3)),
                            .filter = expression(random.pick(filters)),
                            .is_strict = random.one_in(3)};
    members.push_back({spec, *client().subscribe("q", spec)});
  }

  void let_go(Member& member, Settlement settlement) {
    const Received message = member.held.front();
    member.held.pop_front();
    ASSERT_TRUE(handle().settle(message.lease, settlement));
    if (settlement != Settlement::Accept) ready[message.body] = message.head.front();
  }

  void act() {
    if (random.one_in(2)) {
      const auto x = static_cast<int>(random.below(6));
      const std::string body = numbered(++last_number);
      ready[body] = x;
      enqueue(x, body);
    } else if (members.size() < 6 && random.one_in(3)) {
      join();
    } else if (!members.empty() && random.one_in(8)) {
      members.front().inbox->subscription.reset();
      while (!members.front().held.empty()) let_go(members.front(), Settlement::Fail);
      members.pop_front();
    } else if (!members.empty()) {
      Member& member = random.pick(members);
      if (!member.held.empty()) {
        let_go(member, random.one_in(4) ? Settlement::Release : Settlement::Accept);
      }
    }
  }

  void check_deliveries() {
    std::vector<std::pair<int, int>> given;
    for (Member& member : members) {
      while (!member.inbox->received.empty()) {
        ASSERT_TRUE(member.has_room());
        const Received& message = member.held.emplace_back(member.inbox->take());
        const int x = message.head.front();
        ASSERT_EQ(ready.erase(message.body), 1U);
        ASSERT_TRUE(takes(member, x));
        ASSERT_GE(member.spec.priority, floor_for(x));
        given.emplace_back(x, member.spec.priority);
      }
    }
    for (const Member& member : members) {
      if (!member.has_room()) continue;
      for (const auto& [x, priority] : given) {
        ASSERT_FALSE(takes(member, x) && member.spec.priority > priority) << "it went too low";
      }
      for (const auto& [body, x] : ready) {
        ASSERT_FALSE(takes(member, x) && member.spec.priority >= floor_for(x)) << body << " waits";
      }
    }
  }

  Random random{static_cast<std::uint64_t>(GetParam())};
  std::list<Member> members;
  std::map<std::string, int> ready;
  std::size_t last_number = 0;
};

TEST_P(Shuffle, EachMessageGoesToTheBestConsumerAsSoonAsThereIsOne) {
  for (int step = 0; step < 150; ++step) {
    for (auto count = random.between(1, 5); count > 0; --count) act();
    broker.run();
    ASSERT_NO_FATAL_FAILURE(check_deliveries()) << "at step " << step;
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Shuffle, ::testing::Range(1, 21));

}  // namespace
}  // namespace koine::test::selection_test
