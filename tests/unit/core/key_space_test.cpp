#include <cmath>
#include <set>

#include "access/key_handle.h"
#include "access/list_handle.h"
#include "support/broker_test.h"
#include "support/random.h"

namespace koine::test::key_space_test {
namespace {

using namespace keys;

class Keys : public BrokerTest {
 protected:
  KeyHandle keys() { return KeyHandle(handle()); }
  ListHandle lists() { return {handle(), Format::Redis}; }
  const KeySpace& stored() { return broker.host().state().keys(); }

  void change(ByteView name, Effect effect) {
    ASSERT_TRUE(keys().change({0, name}, std::move(effect)));
  }

  void commit() {
    lists().hold();
    broker.run();
  }

  template <typename T>
  const T* find(ByteView name) {
    const keys::Entry* entry = *keys().find({0, name}, Right::Read);
    return entry != nullptr ? entry->value.as<T>() : nullptr;
  }

  void store_each_type() {
    change("string", StringSet{"ab"});
    change("string", StringPatched{3, "c"});
    change("hash", FieldsSet{{{"z", "1"}, {"a", "2"}}});
    for (std::size_t number = 0; number < 200; ++number) {
      change("set", MembersAdded{{numbered(number, 1000)}});
    }
    change("sorted", ScoresSet{{{"x", 0.1}, {"y", -HUGE_VAL}, {"z", 3}}});
    change("sorted", RanksRemoved{2, 1});
    change("stream", EntryAdded{{5, 1}, {{"field", "value"}}});
    change("stream", EntryAdded{{6, 0}, {{"field", "value"}}});
    change("stream", EntriesRemoved{{{6, 0}}});
    change("hash", ExpirySet{broker.now().wall + 1h});
    change("hash", Renamed{"renamed"});
    commit();
  }

  void expect_each_type() {
    EXPECT_EQ(*find<String>("string"), std::string("ab\0c", 4));
    Bodies fields;
    find<Hash>("renamed")->for_each([&](const auto& it) { fields.push_back(it.name + it.value); });
    EXPECT_EQ(fields, (Bodies{"z1", "a2"}));
    EXPECT_EQ(stored().next_to_expire().value().key.name, "renamed");
    EXPECT_EQ(find<Set>("set")->size(), 200U);
    EXPECT_EQ(find<SortedSet>("sorted")->score_of("x"), 0.1);
    EXPECT_EQ(find<SortedSet>("sorted")->rank_of("y"), 0U);
    EXPECT_EQ(find<Stream>("stream")->entries.size(), 1U);
    EXPECT_EQ(find<Stream>("stream")->last_id, (StreamId{6, 0}));
    EXPECT_EQ(keys().census(0).count, 5U);
  }
};

TEST_F(Keys, EachTypeIsRecoveredFromTheLog) {
  store_each_type();
  cut_power_and_restart();
  expect_each_type();
}

TEST_F(Keys, EachTypeIsRecoveredFromACheckpointOnceItsLogIsGone) {
  store_each_type();
  const std::size_t footprint = stored().footprint();
  const SegmentId last_with_keys = broker.host().recorder().head() / broker.options().segment_size;
  declare("filler");
  for (int round = 0; *broker.journal().segments().begin() <= last_with_keys; ++round) {
    ASSERT_LT(round, 100);
    publish_all("filler", numbered_range(0, 10, 50 * kibibyte));
    drain("filler");
    broker.advance(1s);
  }

  cut_power_and_restart();

  expect_each_type();
  EXPECT_EQ(stored().footprint(), footprint);
}

TEST_F(Keys, AnAnswerWaitsForTheSync) {
  change("key", StringSet{"value"});
  lists().hold();
  const bool& answered = answer();
  broker.commits().set_stalled(true);
  broker.run();
  EXPECT_FALSE(answered);

  broker.commits().set_stalled(false);
  broker.run();
  EXPECT_TRUE(answered);
}

TEST_F(Keys, AStepOfSeveralBatchesIsWholeOrAbsentWhereverThePowerFails) {
  broker.options().host.limits.batch_size = 8 * kibibyte;
  std::set<bool> outcomes;
  for (std::size_t calls = 0; !outcomes.contains(true); ++calls) {
    ASSERT_LT(calls, 100U);
    start_afresh();
    change("due", ScoresSet{{{"job", 1}}});
    commit();

    disk().stop_after(calls);
    change("due", RanksRemoved{0, 1});
    change("data", StringSet{numbered(1, 40 * kibibyte)});
    ASSERT_TRUE(lists().push({0, "ready"}, ListEnd::Right, "job"));
    commit();
    cut_power_and_restart(Unsynced::Scrambled);

    const bool has_moved = lists().exists({0, "ready"});
    EXPECT_EQ(keys().exists({0, "due"}), !has_moved);
    EXPECT_EQ(keys().exists({0, "data"}), has_moved);
    outcomes.insert(has_moved);
  }
  EXPECT_TRUE(outcomes.contains(false));
}

TEST_F(Keys, KeysThatNobodyAsksForExpireAndGiveTheirMemoryBack) {
  for (std::size_t number = 0; number < 50; ++number) {
    change(numbered(number), StringSet{numbered(number, 50 * kibibyte)});
    change(numbered(number), ExpirySet{broker.now().wall + 5s});
    commit();
  }
  broker.advance(5s);
  EXPECT_EQ(keys().census(0).expiring_count, 50U);

  broker.skip(1ms);
  broker.host().advance();
  EXPECT_GT(keys().census(0).count, 0U) << "one turn frees only a slice";
  broker.run();

  EXPECT_EQ(stored().footprint(), 0U);
}

TEST_F(Keys, AnExpiryRunsWhileTheBrokerIsDown) {
  change("lock", StringSet{"mine"});
  change("lock", ExpirySet{broker.now().wall + 5s});
  commit();
  broker.kill();
  broker.skip(6s);
  start();
  EXPECT_FALSE(keys().exists({0, "lock"}));
}

TEST_F(Keys, AnExpiredNameTakesAnotherTypeAndKeepsItThoughTheClockGoesBack) {
  change("key", StringSet{"old"});
  change("key", ExpirySet{broker.now().wall + 5s});
  commit();
  broker.skip(6s);
  ASSERT_EQ(find<String>("key"), nullptr);
  change("key", MembersAdded{{"new"}});
  commit();

  broker.jump_wall_clock(-1h);
  kill_and_restart();

  EXPECT_NE(find<Set>("key"), nullptr);
  EXPECT_FALSE(stored().next_to_expire());
}

TEST_F(Keys, AWatchSeesExpiryClearingAndAKeyThatCameAndWent) {
  change("expiring", StringSet{"a"});
  change("expiring", ExpirySet{broker.now().wall + 1s});
  ASSERT_TRUE(keys().change({1, "cleared"}, StringSet{"a"}));
  const auto expiring = keys().watch({0, "expiring"});
  const auto fleeting = keys().watch({0, "fleeting"});
  const auto cleared = keys().watch({1, "cleared"});
  const auto missing = keys().watch({1, "fleeting"});

  broker.skip(2s);
  change("fleeting", StringSet{"a"});
  change("fleeting", Erased{});
  keys().clear(1);

  EXPECT_TRUE(keys().has_changed(**expiring));
  EXPECT_TRUE(keys().has_changed(**fleeting));
  EXPECT_TRUE(keys().has_changed(**cleared));
  EXPECT_FALSE(keys().has_changed(**missing));
}

TEST(KeySpace, AChangeThatDoesNotFitChangesNothing) {
  KeySpace space;
  ASSERT_TRUE(space.apply({{0, "sorted"}, ScoresSet{{{"a", 1}}}}));
  ASSERT_TRUE(space.apply({{0, "stream"}, EntryAdded{{2, 0}, {{"a", "b"}}}}));
  const std::size_t footprint = space.footprint();
  const std::vector<Change> misfits{
      {{0, "sorted"}, StringSet{"a"}},     {{0, "sorted"}, ScoresSet{{{"b", 1}, {"c", NAN}}}},
      {{0, "sorted"}, RanksRemoved{0, 2}}, {{0, "sorted"}, Renamed{"stream"}},
      {{0, "stream"}, StreamTrimmed{2}},   {{0, "stream"}, EntryAdded{{2, 0}, {{"a", "b"}}}},
      {{0, "missing"}, ExpirySet{}},       {{0, "missing"}, MembersAdded{}}};
  for (const Change& misfit : misfits) {
    EXPECT_FALSE(space.apply(misfit)) << misfit.effect.index();
    EXPECT_EQ(space.footprint(), footprint);
  }
}

TEST(KeySpace, AScanShowsOnceWhatStaysHoweverMuchElseChanges) {
  Random random(1);
  Set set;
  for (std::size_t number = 0; number < 1000; ++number) set.add(numbered(number));
  std::multiset<std::string> seen;
  std::size_t next_number = 1000;
  std::uint64_t cursor = 0;
  do {
    cursor = set.scan(cursor, 7, [&](const Set::Item& it) { seen.insert(it.name); });
    set.add(numbered(next_number++));
    for (int count = 0; count < 20; ++count) {
      const std::uint64_t number = random.below(next_number);
      const Set::Item* item = set.find(numbered(number));
      if (item != nullptr && number % 10 != 0) set.erase(*item);
    }
  } while (cursor != 0);
  for (std::size_t number = 0; number < 1000; number += 10) {
    EXPECT_EQ(seen.count(numbered(number)), 1U) << number;
  }
}

}  // namespace
}  // namespace koine::test::key_space_test
