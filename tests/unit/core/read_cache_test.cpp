#include "core/read_cache.h"

#include "journal/file/file_journal.h"
#include "support/fake_disk.h"
#include "support/journal_driver.h"

namespace koine::test::read_cache_test {
namespace {

class Cache : public ::testing::Test, protected JournalDriver {
 protected:
  Cache() {
    EXPECT_EQ(take(std::move(*open_file_journal(disk, {worker, worker, worker}, {7, mebibyte}))),
              "");
    for (std::size_t index = 0; payloads.size() < 5 * mebibyte; ++index)
      payloads += std::to_string(index);
    start = append("r", payloads).position;
    cache.emplace(*journal, 3 * mebibyte);
  }
  ~Cache() override { close(); }

  /// Positions count from the first payload.
  void load(std::vector<Extent> extents) {
    for (Extent& extent : extents) extent.position += start;
    cache->begin_turn();
    cache->begin_turn();
    cache->load(std::move(extents), [](const auto& failure) { EXPECT_FALSE(failure); });
    run();
  }

  bool has(Extent extent) {
    return cache->find({start + extent.position, extent.size}) ==
           ByteView(payloads).substr(extent.position, extent.size);
  }

  FakeDisk disk;
  std::string payloads;
  Position start = 0;
  std::optional<ReadCache> cache;
};

TEST_F(Cache, ReadsOverSmallGapsButNotAlongATrickle) {
  std::vector<Extent> extents{{0, 100'000}, {101'000, 100'000}};
  for (Position at = 210'000; at < 4 * mebibyte; at += 10'000) extents.push_back({at, 10});

  load(extents);

  EXPECT_TRUE(std::ranges::all_of(extents, [this](Extent extent) { return has(extent); }));
  EXPECT_TRUE(has({100'000, 1000}));
  EXPECT_FALSE(has({230'010, 10}));
}

TEST_F(Cache, KeepsBothOfTwoReadsThatOverlap) {
  load({{1000, 1000}});
  load({{500, 1000}});

  EXPECT_TRUE(has({500, 1000}) && has({1200, 100}) && has({1400, 600}));
}

TEST_F(Cache, GivesTheRightBytesFromPagesThatItUsesAgain) {
  constexpr std::uint32_t size = 1'900'000;
  for (const Position at : {0, 2'000'001, 77, 3'000'000}) {
    load({{at, size}});
    EXPECT_TRUE(has({at, size})) << at;
  }
  EXPECT_FALSE(has({77, 1}));
}

}  // namespace
}  // namespace koine::test::read_cache_test
