#include <deque>

#include "access/list_handle.h"
#include "support/broker_test.h"
#include "support/random.h"

namespace koine::test::list_test {
namespace {

using enum ListEnd;

constexpr ListKey jobs{0, "jobs"};

class Listing : public BrokerTest {
 protected:
  ListHandle lists() { return {handle(), Format::Stomp}; }

  void push(ListKey key, ListEnd end, const Bodies& elements) {
    for (const std::string& element : elements) ASSERT_TRUE(lists().push(key, end, element));
    commit();
  }

  void commit() {
    lists().hold();
    broker.run();
  }

  Bodies pop(ListKey key, ListEnd end, std::uint64_t count = 1) {
    Bodies popped;
    EXPECT_TRUE(lists().pop(key, end, count, [&](ByteView it) { popped.emplace_back(it); }));
    return popped;
  }

  Bodies contents(ListKey key, ListEnd from = Left, std::uint64_t skip = 0) {
    Bodies seen;
    EXPECT_TRUE(lists().visit(key, from, skip, [&seen](ElementId, ByteView element) {
      seen.emplace_back(element);
      return true;
    }));
    return seen;
  }

  ElementId element_at(ListKey key, std::uint64_t index) {
    ElementId found;
    EXPECT_TRUE(lists().visit(key, Left, index, [&found](ElementId id, ByteView) {
      found = id;
      return false;
    }));
    return found;
  }

  std::size_t queue_count() { return broker.host().state().queues().size(); }
};

/// Pops once, at its turn.
class Popper final : public Waiter {
 public:
  Popper(ListHandle lists, ListKey key) : lists_(lists), key_(key) {
    subscription = std::move(*lists_.wait(key, Left, *this));
  }

  void on_turn() override {
    if (++turns <= turns_to_miss) return;
    std::ignore = lists_.pop(key_, Left, 1, [this](ByteView element) { popped = element; });
    subscription.reset();
  }
  void on_cancelled() override { was_cancelled = true; }

  std::unique_ptr<Subscription> subscription;
  std::string popped;
  int turns = 0;
  int turns_to_miss = 0;
  bool was_cancelled = false;

 private:
  ListHandle lists_;
  ListKey key_;
};

TEST_F(Listing, TheFirstPushSaysWhichEndOtherDoorsTakeFrom) {
  push(jobs, Left, {"a", "b"});
  push(jobs, Right, {"urgent"});
  restart();
  EXPECT_EQ(contents(jobs), (Bodies{"b", "a", "urgent"}));
  EXPECT_EQ(drain("jobs"), (Bodies{"urgent", "a", "b"}));

  publish_all("jobs", {"c", "d"});
  EXPECT_EQ(contents(jobs), (Bodies{"d", "c"}));
}

TEST_F(Listing, AListGoesWhenItIsEmptyUnlessAnotherDoorHasUsedIt) {
  broker.options().host.limits.queues = 1;
  restart();
  push(jobs, Right, {"a"});
  push({0, "other"}, Right, {"a"});
  declare("declared");
  EXPECT_EQ(ready_count("other"), 1U);

  pop(jobs, Left);
  pop({0, "other"}, Left);
  EXPECT_FALSE(has_queue("jobs"));
  EXPECT_TRUE(has_queue("other"));
}

TEST_F(Listing, OnlyTheFirstSpaceSharesItsNames) {
  const std::string long_name(300, 'n');
  for (const ListKey key : {ListKey{1, "jobs"}, ListKey{0, long_name}, ListKey{0, ""}}) {
    push(key, Right, {"a"});
    restart();
    Bodies names;
    EXPECT_EQ(lists().scan(key.space, 0, 10, [&](auto name) { names.emplace_back(name); }), 0U);
    EXPECT_EQ(names, Bodies{std::string(key.name)});
    EXPECT_FALSE(has_queue(broker.host().state().queues().begin()->second->name));
    EXPECT_EQ(pop(key, Left), Bodies{"a"});
  }
}

TEST_F(Listing, ALeasedMessageIsOutOfTheListAndComesBackAtItsOldestEnd) {
  push(jobs, Right, {"a", "b"});
  const Received a = *pull("jobs");
  EXPECT_EQ(contents(jobs), Bodies{"b"});
  settle(a, Settlement::Release);
  EXPECT_EQ(contents(jobs, Right), (Bodies{"b", "a"}));
}

TEST_F(Listing, ARenamedListKeepsItsExpiry) {
  push(jobs, Right, {"a"});
  ASSERT_TRUE(lists().set_expiry(jobs, broker.now().wall + 5s));
  ASSERT_TRUE(lists().rename(jobs, {3, "new"}));
  restart();
  EXPECT_EQ(contents({3, "new"}), Bodies{"a"});
  broker.advance(5s);
  EXPECT_EQ(queue_count(), 0U);
}

TEST_F(Listing, AnExpiryEndsWhenAnotherDoorEmptiesTheList) {
  push(jobs, Right, {"a"});
  ASSERT_TRUE(lists().set_expiry(jobs, broker.now().wall + 5s));
  EXPECT_EQ(drain("jobs"), Bodies{"a"});
  EXPECT_EQ(error_of(lists().rename(jobs, {0, "new"})), Error::QueueNotFound);
  publish("jobs", "b");
  broker.advance(10s);
  EXPECT_EQ(error_of(lists().rename(jobs, {0, "new"})), Error::NameTaken);
  EXPECT_EQ(contents(jobs), Bodies{"b"});
}

TEST_F(Listing, WaitersAndConsumersTakeTurns) {
  Popper first(lists(), jobs);
  Inbox& consumer = subscribe("jobs");
  Popper third(lists(), jobs);
  EXPECT_EQ(handle().find_queue("jobs")->consumer_count, 1U);
  publish_all("jobs", {"a", "b", "c", "d"});

  EXPECT_EQ(first.popped, "a");
  EXPECT_EQ(third.popped, "c");
  EXPECT_EQ(consumer.take_bodies(), (Bodies{"b", "d"}));
}

TEST_F(Listing, APopDoesNotOvertakeAWaiter) {
  Popper popper(lists(), jobs);
  ASSERT_TRUE(lists().push(jobs, Right, "a"));
  ASSERT_TRUE(lists().push(jobs, Right, "b"));
  EXPECT_EQ(lists().prefetch(jobs, Left).error(), Error::Busy);
  commit();
  EXPECT_EQ(popper.popped, "a");
  EXPECT_TRUE(lists().prefetch(jobs, Left));
}

TEST_F(Listing, AWaiterThatMissesItsTurnIsAskedAgainLater) {
  Popper popper(lists(), jobs);
  popper.turns_to_miss = 1;
  push(jobs, Right, {"a"});
  EXPECT_EQ(popper.turns, 1);
  broker.advance(1s);
  EXPECT_EQ(popper.popped, "a");
  EXPECT_EQ(queue_count(), 0U);
}

TEST_F(Listing, AWaiterIsToldWhenItsQueueIsDeleted) {
  Popper popper(lists(), jobs);
  ASSERT_TRUE(handle().delete_queue("jobs"));
  EXPECT_TRUE(popper.was_cancelled);
}

TEST_F(Listing, TokensFollowWhatOtherDoorsAddAndTake) {
  broker.options().host.tokens = {
      [](std::string_view queue) { return queue == "jobs" ? "tokens" : ""; }, Format::Stomp, "1"};
  restart();
  constexpr ListKey tokens{0, "tokens"};
  push(jobs, Right, {"own"});
  publish_all("jobs", {"a", "b", "c"});
  cut_power_and_restart();
  EXPECT_EQ(contents(tokens), (Bodies{"1", "1", "1"}));

  pop(jobs, Left);
  const Received a = *pull("jobs");
  EXPECT_EQ(*lists().length(tokens), 2U);
  settle(a, Settlement::Release);
  EXPECT_EQ(*lists().length(tokens), 3U);
  drain("jobs");
  EXPECT_FALSE(lists().exists(tokens));
}

/// Random operations on a list, most of which has left memory, beside the same on a deque.
class RandomList : public Listing, public ::testing::WithParamInterface<int> {
 protected:
  void add() {
    const ListEnd end = any_end();
    const std::string element = numbered(++last_number, 200);
    if (expected.empty() || !random.one_in(4)) {
      ASSERT_TRUE(lists().push(jobs, end, element));
      expected.insert(end == Left ? expected.begin() : expected.end(), element);
      return;
    }
    const auto index = static_cast<std::ptrdiff_t>(random.below(expected.size()));
    ASSERT_TRUE(lists().insert(jobs, element_at(jobs, index), end, element));
    expected.insert(expected.begin() + index + (end == Left ? 0 : 1), element);
  }

  void take() {
    const ListEnd end = any_end();
    if (random.one_in(3) && !expected.empty()) {
      const auto index = static_cast<std::ptrdiff_t>(random.below(expected.size()));
      ASSERT_TRUE(lists().remove(jobs, std::array{element_at(jobs, index)}));
      expected.erase(expected.begin() + index);
      return;
    }
    Bodies gone;
    const std::uint64_t count = random.between(1, 3);
    while (gone.size() < count && !expected.empty()) {
      gone.push_back(end == Left ? expected.front() : expected.back());
      expected.erase(end == Left ? expected.begin() : expected.end() - 1);
    }
    if (random.one_in(2)) {
      ASSERT_TRUE(lists().trim(jobs, end, count));
    } else {
      ASSERT_TRUE(pop(jobs, end, count) == gone);
    }
  }

  ListEnd any_end() { return random.one_in(2) ? Left : Right; }

  Random random{static_cast<std::uint64_t>(GetParam())};
  std::deque<std::string> expected;
  std::size_t last_number = 0;
};

TEST_P(RandomList, BehavesAsADequeAcrossRestarts) {
  broker.options().host.limits.cache_size = 16 * kibibyte;
  restart();
  for (int step = 0; step < 600; ++step) {
    const bool is_growing = step % 300 < 180;
    random.one_in(4) == is_growing ? take() : add();
    commit();
    if (random.one_in(60)) random.one_in(2) ? restart() : cut_power_and_restart();
    if (!random.one_in(10)) continue;
    const auto skip = static_cast<std::ptrdiff_t>(random.below(expected.size() + 1));
    ASSERT_TRUE(contents(jobs, Left, skip) == Bodies(expected.begin() + skip, expected.end()));
    ASSERT_TRUE(contents(jobs, Right, skip) == Bodies(expected.rbegin() + skip, expected.rend()));
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomList, ::testing::Range(1, 9));

}  // namespace
}  // namespace koine::test::list_test
