#include "journal/file/file_journal.h"

#include <gtest/gtest.h>

#include <filesystem>

#include "journal/file/format.h"
#include "journal/file/posix_disk.h"
#include "journal/file/store.h"
#include "support/fake_disk.h"
#include "support/journal_driver.h"

namespace koine::test::file_journal_test {
namespace {

using Purpose = Journal::Purpose;
using Room = Journal::Room;

constexpr std::size_t segment_size = 32 * kibibyte;

class FileJournal : public ::testing::Test, protected JournalDriver {
 protected:
  FileJournal() { EXPECT_EQ(open(disk), ""); }
  ~FileJournal() override { close(); }

  /// Gives the failure, or nothing.
  std::string open(Disk& directory) {
    auto opened = open_file_journal(directory, {worker, worker, worker}, {7, segment_size});
    return opened ? take(std::move(*opened)) : opened.error().message;
  }

  std::string reopen() {
    close();
    disk.cut_power(Unsynced::Dropped);
    return open(disk);
  }

  FakeDisk disk;
};

TEST_F(FileJournal, AnUnreadableBlockCostsOnlyItsOwnBytes) {
  const Extent extent = append("r", std::string(4 * block_size, 'x'));
  const Position bad = block_ceiling(extent.position);
  disk.inode(file_format::segment_name(0)).make_unreadable(block_size + bad);

  std::string expected(extent.size, 'x');
  expected.replace(bad - extent.position, block_size, block_size, '\0');
  EXPECT_TRUE(read({extent}) == expected);
}

TEST_F(FileJournal, AReadThatMayWorkLaterIsAFailureAndNotALoss) {
  const Extent extent = append("r", "payload");
  disk.fail_once(FakeDisk::Call::Open, std::errc::too_many_files_open);

  EXPECT_EQ(read({extent}), "cannot read /data/000000000000.segment: Too many open files");
  EXPECT_EQ(read({extent}), "payload");
}

class Backlog : public FileJournal {
 protected:
  Backlog() {
    for (std::size_t index = 0; payloads.size() < 300 * kibibyte; ++index)
      payloads += std::to_string(index);
    extent = append("r", payloads);
    append("r", std::string(segment_size, 'x'));
  }

  std::string read_aside(std::vector<Extent> extents) {
    Read read{.extents = std::move(extents)};
    journal->read(read, [] {});
    run();
    return read.failure ? read.failure->message : std::string(read.bytes.view());
  }

  /// How many of so many reads of it all use the page cache.
  int count_cached(int reads) {
    int count = 0;
    for (int done = 0; done < reads; ++done) {
      const std::uint64_t before = disk.cached_read_count();
      EXPECT_TRUE(read_aside({extent}) == payloads);
      if (disk.cached_read_count() > before) ++count;
    }
    return count;
  }

  std::string payloads;
  Extent extent;
};

TEST_F(Backlog, IsReadWholeFromAnyPosition) {
  disk.set_stuttering(true);
  for (const std::uint32_t skipped :
       {0U, 1U, static_cast<std::uint32_t>(block_ceiling(extent.position) - extent.position)}) {
    EXPECT_TRUE(read_aside({{extent.position + skipped, extent.size - skipped}}) ==
                payloads.substr(skipped));
  }
  EXPECT_TRUE(read_aside({{extent.position, 5}, {extent.position + 9, extent.size - 9}}) ==
              payloads.erase(5, 4));
}

TEST_F(Backlog, LosesOnlyAnUnreadableBlock) {
  const Position bad = block_ceiling(extent.position);
  disk.inode(file_format::segment_name(0)).make_unreadable(block_size + bad);

  EXPECT_TRUE(read_aside({extent}) ==
              payloads.replace(bad - extent.position, block_size, block_size, '\0'));
}

TEST_F(Backlog, UsesThePageCacheOnlyWhileTheDiskIsSlow) {
  EXPECT_EQ(count_cached(20), 0);

  disk.set_read_time(std::chrono::milliseconds(10));
  EXPECT_EQ(count_cached(5), 0);
  EXPECT_GT(count_cached(40), 30);

  disk.set_read_time({});
  count_cached(200);
  EXPECT_EQ(count_cached(20), 0);
}

TEST_F(FileJournal, ACheckpointThatOnlyThePageCacheHoldsIsNotReliedOn) {
  append("one");
  ASSERT_TRUE(checkpoint("first"));
  append("two");
  for (int attempt = 0; attempt < 8; ++attempt) {
    disk.fail_once(FakeDisk::Call::Sync, std::errc::io_error, "checkpoint");
    ASSERT_FALSE(checkpoint(Random(attempt).bytes(3 * block_size)));
    close();
    disk.end_process();
    ASSERT_EQ(open(disk), "");
    const Records after_kill = replayed;
    ASSERT_EQ(reopen(), "");
    ASSERT_TRUE(replayed == after_kill) << "attempt " << attempt;
  }
}

TEST_F(FileJournal, BookkeepingHasRoomWhenMessagesHaveNone) {
  disk.fill_up();
  while (journal->reserve(block_size, Purpose::Messages) == Room::Reserved) append("r");
  run();

  EXPECT_EQ(journal->reserve(block_size, Purpose::Messages), Room::Full);
  EXPECT_EQ(journal->reserve(segment_size, Purpose::Bookkeeping), Room::Reserved);
}

TEST_F(FileJournal, BothSlotsHaveSpaceForACheckpointTwiceTheSizeOfTheLast) {
  ASSERT_TRUE(checkpoint(std::string(2 * segment_size, 'x')));
  ASSERT_EQ(reopen(), "");
  disk.fill_up();

  EXPECT_TRUE(checkpoint(std::string(4 * segment_size, 'y')));
  EXPECT_TRUE(checkpoint(std::string(4 * segment_size, 'z')));
}

TEST_F(FileJournal, AReleasedSegmentMakesRoomOnAFullDisk) {
  append("r", std::string(2 * segment_size, 'x'));
  ASSERT_TRUE(checkpoint("a") && checkpoint("b"));
  disk.fill_up();
  while (journal->reserve(block_size, Purpose::Messages) == Room::Reserved) append("r");
  run();
  bool was_told = false;
  journal->on_room([&] { was_told = true; });

  journal->release(0);
  run();

  EXPECT_TRUE(was_told);
  EXPECT_EQ(journal->reserve(block_size, Purpose::Messages), Room::Reserved);
}

TEST(SegmentRecycling, AnErrorAtAnyStepKeepsTheSpaceForTheNextTry) {
  using enum FakeDisk::Call;
  const std::vector<std::pair<FakeDisk::Call, std::size_t>> steps{
      {SyncNames, 0}, {Open, 0}, {Write, 0}, {Sync, 0}, {Rename, 1}, {SyncNames, 1}};
  for (const auto& [call, skipped] : steps) {
    SCOPED_TRACE(::testing::PrintToString(std::pair{static_cast<int>(call), skipped}));
    FakeDisk disk;
    const Store store = *Store::open(disk, file_format::Identity{7, segment_size});
    disk.fail_once(call, std::errc::io_error, "", skipped);
    ASSERT_FALSE(store.prepare_segment(2, 0));

    disk.fill_up();
    EXPECT_TRUE(store.prepare_segment(2, std::nullopt));
    EXPECT_TRUE(store.verify_segment(2));
  }
}

TEST_F(FileJournal, NoPassingErrorDuringRecoveryIsTakenForTheEndOfTheLog) {
  const Records written{"first", Random(1).bytes(segment_size), "last"};
  for (const std::string& records : written) append(records);
  close();
  const auto files = disk.files();
  for (const auto call : {FakeDisk::Call::Open, FakeDisk::Call::Read}) {
    for (std::size_t skipped = 0; skipped < 30; ++skipped) {
      close();
      disk.end_process();
      for (const auto& [name, bytes] : files) disk.put_file(name, bytes);
      // Several in a row, in case the first is tried again.
      for (int count = 0; count < 40; ++count) {
        disk.fail_once(call, std::errc::not_enough_memory, "", skipped);
      }
      const bool was_opened = open(disk).empty();
      ASSERT_TRUE(!was_opened || replayed == written) << skipped;
      ASSERT_EQ(reopen(), "") << skipped;
      ASSERT_TRUE(replayed == written) << skipped;
    }
  }
}

TEST_F(FileJournal, WorksOnARealDirectoryAndLocksIt) {
  close();
  std::string parent = std::filesystem::temp_directory_path() / "koine-journal-XXXXXX";
  ASSERT_NE(mkdtemp(parent.data()), nullptr);
  const std::string path = parent + "/a/b";
  const std::string payloads = Random(1).bytes(2 * segment_size);
  Extent extent;
  {
    const auto real = create_posix_disk(path);
    ASSERT_EQ(open(**real), "");
    extent = append("old", payloads);
    EXPECT_TRUE(checkpoint("summary"));
    append("new");
    close();
    EXPECT_EQ(open(**open_posix_disk(path)), path + " is in use by another koine process");
  }
  const auto real = open_posix_disk(path);
  ASSERT_EQ(open(**real), "");
  EXPECT_EQ(replayed, (Records{"summary", "new"}));
  EXPECT_TRUE(read({extent}) == payloads);
  close();
  std::filesystem::remove_all(parent);
}

}  // namespace
}  // namespace koine::test::file_journal_test
