#include "base/utf8.h"
#include "support/log_test.h"

namespace koine::test::log_handle_test {
namespace {

constexpr Keeping for_an_hour{.keep_for = 1h};

struct Tail final : Watcher {
  bool on_appended(std::size_t) override { return ++count < 2; }
  void on_cancelled() override { was_cancelled = true; }

  int count = 0;
  bool was_cancelled = false;
};

class Offsets : public LogTest {
 protected:
  Offsets() : LogTest({.host = {.name = "/", .limits = {.cache_size = 64 * kibibyte}}}) {}

  /// Runs nothing.
  PublishReceipt start_append(std::uint32_t partition, std::optional<Identity> identity = {}) {
    EXPECT_TRUE(log(Right::Write).admit(1, 1, 0));
    return log(Right::Write)
        .append(Format::Amqp09, "", "x", {.identity = identity, .partition = partition});
  }
};

using OffsetsAcrossARestart = ReplayTest;
INSTANTIATE_TEST_SUITE_P(, OffsetsAcrossARestart, ReplayTest::both_ways(), ReplayTest::name_of_way);

TEST_F(Offsets, EachPartitionCountsItsOwnFromZero) {
  create(for_an_hour, 2);

  for (const auto [partition, offset] : {Place{1, 0}, {0, 0}, {1, 1}, {1, 2}, {0, 1}}) {
    const PublishReceipt receipt = start_append(partition);
    EXPECT_EQ(std::pair(receipt.partition, receipt.offset), std::pair(partition, offset));
  }
}

TEST_F(Offsets, AReaderThatCatchesUpWithTheDiskIsStillReadAheadOf) {
  create(for_an_hour);
  append(Bodies(1000, std::string(200, 'x')));
  Offset from = 0;
  std::vector<Offset> counts;

  for (int calls = 0; calls < 6; ++calls, broker.run()) {
    const Offset first = from;
    log(Right::Read).read(0, from, [](const Delivery&) { return true; });
    counts.push_back(from - first);
  }

  // The first load is all that it had asked for. The later ones come with those after them.
  EXPECT_GT(counts.at(1), 0U);
  EXPECT_GT(counts.back(), 2 * counts.at(1));
}

TEST_F(Offsets, AMessageThatNoGroupWantsTakesNone) {
  declare("q", {.kind = QueueKind::Topic, .partitions = 2});
  declare_group("q", "g");
  append({"a"}, 1);
  ASSERT_TRUE(handle().delete_group("q", "g"));

  const PublishReceipt receipt = start_append(1);

  EXPECT_EQ(std::pair(receipt.partition, receipt.offset), std::pair(1U, 1UL));
  EXPECT_EQ(extent(1), std::pair(1UL, 1UL));
}

TEST_F(Offsets, NeitherTheWriterNorAReaderHearsOfOneBeforeItIsDurable) {
  create(for_an_hour);
  broker.commits().set_stalled(true);
  start_append(0);
  const bool& is_confirmed = answer();
  TestClient& reader = connect();
  bool is_shown = false;
  EXPECT_EQ(LogHandle::open(reader.handle(), "q", Right::Read)->extent(0).end, 1U);
  reader.send([&is_shown] { is_shown = true; });
  broker.run();
  EXPECT_FALSE(is_confirmed || is_shown);

  broker.commits().set_stalled(false);
  broker.run();
  EXPECT_TRUE(is_confirmed && is_shown);
  cut_power_and_restart();
  EXPECT_EQ(read(), Bodies{"x"});
}

TEST_F(Offsets, ABatchIsAdmittedOnlyIfAllOfItFits) {
  declare("q", {.rules = {.max_messages = 3, .overflow = Overflow::Refuse}});
  append({"a"});

  EXPECT_EQ(error_of(log(Right::Write).admit(3, 3, 0)), Error::LimitReached);
  EXPECT_TRUE(log(Right::Write).admit(2, 2, 0));
}

TEST_F(Offsets, ReadingTakesNothingAndPassesOverWhatWasFreed) {
  declare("q");
  append({"a", "b", "c", "d", "e"});
  accept("", {1, 3});
  accept("", {4, 5});

  EXPECT_EQ(read(0, 1), Bodies{"d"});
  EXPECT_EQ(read(0, 9), Bodies{});
  EXPECT_EQ(log(Right::Read).body_bytes(0), 2U);
  EXPECT_EQ(drain("q"), (Bodies{"a", "d"}));
}

TEST_F(Offsets, AMessageThatTheReaderRefusesIsTheFirstOfItsNextCall) {
  create(for_an_hour);
  append({"a", "b", "c"});
  Offset from = 0;

  const auto wants = [](const Delivery& it) { return it.message.body != "b"; };
  EXPECT_EQ(log(Right::Read).read(0, from, wants), LogRead::Stopped);

  EXPECT_EQ(read(0, from), (Bodies{"b", "c"}));
}

TEST_F(Offsets, ABacklogFarAboveTheCacheIsReadManyMessagesAtATime) {
  create(for_an_hour);
  const Bodies bodies = numbered_range(0, 3000, 100);
  publish_all("q", bodies);

  EXPECT_TRUE(read() == bodies);
  EXPECT_GT(broker.reads().submitted(), 0U);
  EXPECT_LT(broker.reads().submitted(), bodies.size() / 10);
}

TEST_F(Offsets, ADamagedMessageIsPassedOverAndTakenFromEveryGroup) {
  create(for_an_hour);
  declare_group("q", "g");
  append({"before", "rotten", "after"});
  ASSERT_TRUE(broker.stop());
  const FakeDisk::Spot spot = disk().find("rotten").at(0);
  disk().inode(spot.name).flip_bit(spot.offset, 0);
  start();

  EXPECT_EQ(read(), (Bodies{"before", "after"}));
  EXPECT_EQ(group("g").standing(0)->ready_count, 2U);
  EXPECT_EQ(broker.host().loader().damaged_count(), 1U);
}

TEST_F(Offsets, AnExpiredMessageIsNotShownThoughItWaitsBehindAnother) {
  declare("q");
  append({"lasting"});
  publish({.routing_key = "q", .body = "brief"}, {.time_to_live = 1s});
  EXPECT_EQ(read(), (Bodies{"lasting", "brief"}));

  broker.advance(1s);

  EXPECT_EQ(read(), Bodies{"lasting"});
}

TEST_F(Offsets, ADelayedMessageTakesItsOwnWhenItFallsDue) {
  create(for_an_hour);
  ASSERT_TRUE(handle().send("q", {.routing_key = "q", .body = "later"}, {.delay = 1s}));
  append({"now"});
  EXPECT_EQ(log(Right::Read).delayed_count(), 1U);
  EXPECT_EQ(read(), Bodies{"now"});

  broker.advance(1s + 1ms);

  EXPECT_EQ(read(0, 1), Bodies{"later"});
}

TEST_F(Offsets, AWatcherHearsOfItsPartitionFromAnyPublisherUntilItHasHadEnough) {
  create(for_an_hour, 2);
  Tail tail;
  log(Right::Read).watch(0, tail);

  append({"elsewhere"}, 1);
  EXPECT_EQ(tail.count, 0);
  publish("q", "routed");
  EXPECT_EQ(tail.count, 1);
  append({"a", "b"}, 0);
  EXPECT_EQ(tail.count, 2);
}

TEST_F(Offsets, AWatcherOutlastsNewPartitionsAndHearsOfTheQueuesDeletion) {
  create(for_an_hour);
  Tail tail;
  log(Right::Read).watch(0, tail);
  log(Right::Configure).grow_to(40);

  ASSERT_TRUE(handle().delete_queue("q"));

  EXPECT_TRUE(tail.was_cancelled);
  EXPECT_EQ(error_of(LogHandle::open(handle(), "q", Right::Read)), Error::QueueNotFound);
}

TEST_F(Offsets, ASearchByTimeStartsNearTheMessageAndNeverPastIt) {
  create(for_an_hour);
  append({"a", "b"});
  broker.advance(5min);
  const WallTime time = broker.now().wall;
  append({"c"});
  broker.advance(5min);

  EXPECT_EQ(log(Right::Read).offset_near(0, time - 5min), 0U);
  EXPECT_EQ(log(Right::Read).offset_near(0, time), 2U);
  EXPECT_EQ(log(Right::Read).offset_near(0, time + 4min), 3U);
}

TEST_F(Offsets, ARepeatIsRecalledForAsLongAsItsWindowLasts) {
  create(for_an_hour);
  const Identity identity{.key = {'k'}, .window = 1min, .tag = 7};
  start_append(0, identity);

  EXPECT_EQ(log(Right::Write).recall(identity.key), 7U);
  EXPECT_EQ(log(Right::Write).recall({'o'}), std::nullopt);
  broker.advance(1min);
  EXPECT_EQ(log(Right::Write).recall(identity.key), std::nullopt);
}

TEST_F(Offsets, AnotherConnectionsExclusiveQueueIsOpenOnlyToWriters) {
  declare("q", {.exclusive = true});
  HostHandle& other = connect().handle();

  EXPECT_TRUE(LogHandle::open(other, "q", Right::Write));
  EXPECT_EQ(error_of(LogHandle::open(other, "q", Right::Read)), Error::QueueLocked);
  EXPECT_EQ(error_of(LogHandle::open(other, "q", Right::Configure)), Error::QueueLocked);
}

TEST_F(Offsets, EachRightOpensOnlyItsOwnHandle) {
  create(for_an_hour);
  for (const Right granted : all_rights) {
    Permissions permissions;
    ASSERT_TRUE(permissions.grant(granted, "^q$"));
    Link link("test", [] {});
    HostHandle user(broker.host(), link, "user", Rights(permissions), Sync::Always);

    for (const Right asked : all_rights) {
      EXPECT_EQ(error_of(LogHandle::open(user, "q", asked)),
                asked == granted ? std::nullopt : std::optional(Error::AccessDenied));
    }
    EXPECT_TRUE(LogHandle::open(user, "q", std::nullopt));
    EXPECT_EQ(error_of(LogHandle::open(user, "absent", std::nullopt)), Error::AccessDenied);
    EXPECT_EQ(error_of(LogHandle::create(user, "absent", 1, {})), Error::AccessDenied);
    EXPECT_EQ(bool(GroupHandle(user, "q", "").accept(0, {0, 1})), granted == Right::Read);
  }
}

TEST_P(OffsetsAcrossARestart, DroppedMessagesAreGoneForEveryGroupAndTheirOffsetsStayUsed) {
  create(for_an_hour, 2);
  declare_group("q", "g");
  append({"a", "b", "c"}, 0);
  append({"d"}, 1);
  ASSERT_TRUE(pull("q", {.group = "g"}));
  log(Right::Configure).drop(0, 2);
  log(Right::Configure).drop(1, 100);

  recover();
  append({"e"}, 1);

  EXPECT_EQ(extent(0), std::pair(2UL, 3UL));
  EXPECT_EQ(extent(1), std::pair(1UL, 2UL));
  EXPECT_EQ(drain("q", "g"), (Bodies{"c", "e"}));
}

TEST_P(OffsetsAcrossARestart, AnAppendMakesATransientQueueDurableWithAllThatItHas) {
  declare("q", {.durable = false});
  publish("q", "before");
  append({"appended"});

  recover();

  EXPECT_EQ(read(), (Bodies{"before", "appended"}));
}

TEST_P(OffsetsAcrossARestart, ANoteHoldsAnyBytesUntilItIsRemoved) {
  create(for_an_hour);
  const std::string bytes("\0\xff\n", 3);
  ASSERT_TRUE(log(Right::Write).set_note("kept", bytes));
  ASSERT_TRUE(log(Right::Write).set_note("removed", "x"));
  ASSERT_TRUE(log(Right::Write).set_note("removed", std::nullopt));
  EXPECT_EQ(error_of(log(Right::Write).set_note("kept", std::string(note_size_max, 'x'))),
            Error::LimitReached);

  recover();

  EXPECT_EQ(log(Right::Read).note("kept"), bytes);
  EXPECT_EQ(log(Right::Read).note("removed"), std::nullopt);
}

TEST(OrderingKeys, AnyKeyBecomesShortTextThatKeepsKeysApart) {
  std::string spare;
  EXPECT_EQ(ordering_key_for("café", spare), "café");
  std::set<std::string> made;
  for (const std::size_t size : {1, 127, 128, 255, 256, 5000}) {
    for (const char byte : {'a', '\xfe', '\xff'}) {
      const std::string key(ordering_key_for(std::string(size, byte), spare));
      EXPECT_TRUE(key.size() <= name_size_max && is_utf8(key) && made.insert(key).second) << size;
    }
  }
}

}  // namespace
}  // namespace koine::test::log_handle_test
