#include <algorithm>

#include "contract/schema.h"
#include "journal/file/file_journal.h"
#include "support/fake_disk.h"

namespace koine::test::journal_test {
namespace {

using Purpose = Journal::Purpose;
using Room = Journal::Room;

class AnyJournal : public ::testing::TestWithParam<std::string>, protected JournalDriver {
 protected:
  void SetUp() override {
    if (GetParam() == "postgres") schema.emplace();
    ASSERT_EQ(reopen(), "");
  }

  void TearDown() override { close(); }

  std::unique_ptr<Journal> open() {
    close();
    if (schema) return schema->journal(worker, schema->session);
    disk.cut_power(Unsynced::Dropped);
    return std::move(*open_file_journal(disk, {worker, worker, worker}, {7, small_segment}));
  }

  std::string reopen() { return take(open()); }

  std::string read_later(std::vector<Extent> extents) {
    Read read{.extents = std::move(extents)};
    bool is_done = false;
    journal->read(read, [&] { is_done = true; });
    EXPECT_FALSE(is_done);
    run();
    EXPECT_TRUE(is_done);
    return read.failure ? read.failure->message : std::string(read.bytes.view());
  }

  FakeDisk disk;
  std::optional<Schema> schema;
};

INSTANTIATE_TEST_SUITE_P(Contract, AnyJournal, ::testing::Values("file", "postgres"),
                         [](const auto& tested) { return tested.param; });

TEST_P(AnyJournal, ANewOneIsEmptyAndHasRoom) {
  EXPECT_EQ(replayed, Records{});
  EXPECT_GT(claim.epoch, 0U);
  EXPECT_GT(claim.head, 0U);
  EXPECT_EQ(claim.checkpoint, 0U);
  EXPECT_EQ(journal->replay_floor(), 0U);
  EXPECT_EQ(journal->segment_size(), small_segment);
  EXPECT_TRUE(journal->segments().contains(0));
  EXPECT_NE(journal->describe(0), journal->describe(1));
  EXPECT_FALSE(journal->is_full());
  EXPECT_GT(journal->room(Purpose::Messages), 0U);
}

TEST_P(AnyJournal, ReplaysDurableBatchesInOrderUnderANewEpoch) {
  append("first", "payload");
  append("second");
  const Journal::Claim before = claim;

  ASSERT_EQ(reopen(), "");

  EXPECT_EQ(replayed, (Records{"first", "second"}));
  EXPECT_GT(claim.epoch, before.epoch);
  EXPECT_GE(claim.head, before.head);
}

TEST_P(AnyJournal, TheEpochRisesThoughNothingWasWritten) {
  const Epoch before = claim.epoch;
  ASSERT_EQ(reopen(), "");
  EXPECT_GT(claim.epoch, before);
}

TEST_P(AnyJournal, ARecordThatIsRefusedFailsTheClaim) {
  append("nonsense");
  const auto claimed = open()->claim([](ByteView records) -> Result<void> {
    if (records.empty()) return {};
    return Failure{"not understood"};
  });
  EXPECT_THAT(failure_of(claimed), ::testing::HasSubstr("not understood"));
}

TEST_P(AnyJournal, ABatchMaySpanSegments) {
  const std::string payloads = Random(1).bytes(3 * small_segment);
  const std::string records = Random(2).bytes(small_segment);
  const Extent extent = append(records, payloads);

  ASSERT_EQ(reopen(), "");

  EXPECT_TRUE(replayed == Records{records});
  EXPECT_TRUE(read({extent}) == payloads);
}

TEST_P(AnyJournal, ABatchMayEndAnywhereNearTheEdgeOfARowOrASegment) {
  Random random(1);
  Records written;
  for (std::size_t shift = 0; shift < 12; ++shift) {
    for (const bool is_of_segment : {false, true}) {
      const std::size_t edge =
          is_of_segment ? (2 * small_segment) - (claim.head % small_segment) : 8000;
      const std::string payloads = random.bytes(edge - shift);
      written.push_back(random.bytes(3));
      ASSERT_TRUE(read({append(written.back(), payloads)}) == payloads) << shift;
    }
  }

  ASSERT_EQ(reopen(), "");

  EXPECT_EQ(replayed, written);
}

TEST_P(AnyJournal, AnEmptyBatchMovesTheHead) {
  const Extent empty = append("");
  const Extent bare = append("", "payload");
  append("last");

  ASSERT_EQ(reopen(), "");

  EXPECT_GT(bare.position, empty.position);
  EXPECT_EQ(replayed, Records{"last"});
  EXPECT_EQ(read({empty, bare}), "payload");
}

TEST_P(AnyJournal, ReadsSeveralExtentsBackToBack) {
  const Extent first = append("r", "abcdef");
  const Extent second = append("r", "ghi");
  const std::vector<Extent> extents{{first.position + 1, 2}, {first.position + 4, 2}, second};
  EXPECT_EQ(read(extents), "bcefghi");
  EXPECT_EQ(read_later(extents), "bcefghi");
  EXPECT_EQ(read({}), "");
}

TEST_P(AnyJournal, NeighboursMayTouchOverlapOrRepeat) {
  const Position at = append("r", "abcdefgh").position;
  EXPECT_EQ(read({{at, 2}, {at + 2, 4}, {at + 3, 1}, {at + 3, 1}, {at + 5, 3}}), "abcdefddfgh");
}

TEST_P(AnyJournal, ReadsExtentsThatAreScatteredOverSegments) {
  const std::string payloads = Random(1).bytes(6 * small_segment);
  const Position at = append("r", payloads).position;
  for (const std::size_t stride : {700U, 3001U, 7990U, 70'000U}) {
    std::vector<Extent> extents;
    std::string expected;
    for (std::size_t start = 0; start + 100 < payloads.size(); start += stride) {
      extents.push_back({at + start, 100});
      expected += payloads.substr(start, 100);
    }
    EXPECT_TRUE(read_later(extents) == expected) << stride;
  }
}

TEST_P(AnyJournal, AReadThatReachesIntoAReleasedSegmentStillGetsTheRest) {
  append("r", std::string(3 * small_segment, 'x'));
  ASSERT_TRUE(checkpoint("a") && checkpoint("b"));
  release(1);

  EXPECT_EQ(read({{small_segment - 1, 2}, {(2 * small_segment) - 2, 5}}),
            "x" + std::string(3, '\0') + "xxx");
}

TEST_P(AnyJournal, AReleasedSegmentStaysAway) {
  append("r", std::string(3 * small_segment, 'x'));
  ASSERT_TRUE(checkpoint("a") && checkpoint("b"));
  release(1);
  EXPECT_FALSE(journal->segments().contains(1));

  ASSERT_EQ(reopen(), "");

  EXPECT_THAT(journal->segments(), ::testing::IsSupersetOf({0U, 2U, 3U}));
  EXPECT_FALSE(journal->segments().contains(1));
}

TEST_P(AnyJournal, ACheckpointReplacesTheBatchesBeforeIt) {
  const Extent old = append("old", "payload");
  const Position at = append("during").position;
  ASSERT_TRUE(checkpoint_at(at, {"sum", "", "mary"}));
  append("new");

  ASSERT_EQ(reopen(), "");

  EXPECT_EQ(replayed, (Records{"summary", "during", "new"}));
  EXPECT_EQ(claim.checkpoint, at);
  EXPECT_EQ(read({old}), "payload");
}

TEST_P(AnyJournal, ACheckpointMayBeEmptyOrLarge) {
  append("old");
  ASSERT_TRUE(checkpoint_at(claim.head, {}));
  ASSERT_EQ(reopen(), "");
  EXPECT_EQ(replayed, Records{});

  append("old");
  const std::string large = Random(1).bytes(5 * mebibyte);
  ASSERT_TRUE(checkpoint_at(claim.head, {"first", large, "last"}));
  ASSERT_EQ(reopen(), "");
  EXPECT_TRUE(replayed == Records{"first" + large + "last"});
}

TEST_P(AnyJournal, TheReplayFloorIsTheOlderOfTwoCheckpoints) {
  const Position first = claim.head;
  ASSERT_TRUE(checkpoint("first"));
  EXPECT_EQ(journal->replay_floor(), 0U);
  append("r");
  ASSERT_TRUE(checkpoint("second"));
  EXPECT_EQ(journal->replay_floor(), first);
  ASSERT_EQ(reopen(), "");
  EXPECT_EQ(journal->replay_floor(), first);
}

TEST_P(AnyJournal, RoomForManySegmentsComesAndIsAnnounced) {
  constexpr std::size_t size = 20 * small_segment;
  Room room = journal->reserve(size, Purpose::Messages);
  ASSERT_EQ(room, Room::Coming);
  journal->on_room([&] { room = journal->reserve(size, Purpose::Messages); });

  run();

  ASSERT_EQ(room, Room::Reserved);
  journal->on_room([] {});
  const std::string payloads = Random(1).bytes(journal->room(Purpose::Messages));
  EXPECT_GE(payloads.size(), size);
  EXPECT_EQ(journal->reserve(payloads.size(), Purpose::Messages), Room::Reserved);
  EXPECT_TRUE(read({append("", payloads)}) == payloads);
}

TEST_P(AnyJournal, AgreesWithAModelThroughARandomRun) {
  Random random(11);
  Records expected;
  std::vector<std::pair<Extent, std::string>> stored;
  const auto some_bytes = [&] { return random.bytes(random.below(1U << random.below(17))); };
  const auto release_one = [&] {
    const SegmentId segment = *std::next(journal->segments().begin(), random.one_in(2) ? 1 : 0);
    if (segment >= journal->replay_floor() / small_segment) return;
    release(segment);
    for (auto& [extent, bytes] : stored) {
      const Position first = std::max(extent.position, segment * small_segment);
      const Position end = std::min(extent.end(), (segment + 1) * small_segment);
      if (first < end) bytes.replace(first - extent.position, end - first, end - first, '\0');
    }
  };

  for (int step = 0; step < 400; ++step) {
    SCOPED_TRACE(step);
    const std::string records = some_bytes();
    const std::string payloads = some_bytes();
    stored.emplace_back(append(records, payloads), payloads);
    if (!records.empty()) expected.push_back(records);
    if (random.one_in(25)) {
      expected = {"summary" + some_bytes()};
      ASSERT_TRUE(checkpoint(expected.front()));
    }
    if (random.one_in(6)) release_one();
    if (random.one_in(20)) {
      ASSERT_EQ(reopen(), "");
      ASSERT_TRUE(replayed == expected);
    }
    if (!random.one_in(5)) continue;
    std::vector<Extent> extents;
    std::string wanted;
    for (const auto& [extent, bytes] : stored) {
      if (!random.one_in(8)) continue;
      const std::size_t skipped = random.below(bytes.size() + 1);
      const auto size = static_cast<std::uint32_t>(random.below(bytes.size() - skipped + 1));
      extents.push_back({extent.position + skipped, size});
      wanted += bytes.substr(skipped, size);
    }
    ASSERT_TRUE((random.one_in(2) ? read(extents) : read_later(extents)) == wanted);
  }
}

}  // namespace
}  // namespace koine::test::journal_test
