// The files are not what the broker left.
#include "base/log/log.h"
#include "base/packing/crc32c.h"
#include "journal/file/file_journal.h"
#include "journal/file/format.h"
#include "support/broker_test.h"

namespace koine::test::damage_test {
namespace {

using file_format::segment_name;

constexpr std::size_t segment_size = 64 * kibibyte;

class Damage : public BrokerTest {
 protected:
  Damage() : BrokerTest({.segment_size = segment_size}) { declare("q"); }

  /// The broker must refuse to start, and change nothing.
  std::string refusal() {
    const auto before = disk().files();
    const std::string failure = failure_of(broker.start());
    broker.kill();
    EXPECT_TRUE(disk().files() == before) << failure;
    return failure;
  }

  /// Fills segments 0 and 1, and reaches into 2.
  void publish_and_kill() {
    for (const std::string& body : bodies) publish("q", body);
    broker.kill();
  }

  void flip(const std::string& name, std::uint64_t offset) {
    disk().inode(name).flip_bit(offset, 0);
  }

  const Bodies bodies = numbered_range(0, 4, segment_size / 2);
};

TEST_F(Damage, F12_ABodyWithAFlippedBitIsNamedAndOthersFlow) {
  publish_all("q", {"before", "rotten", "after"});
  broker.advance(200ms);
  broker.kill();
  const FakeDisk::Spot spot = disk().find("rotten").at(0);
  flip(spot.name, spot.offset);
  start();

  log::set_level(log::Level::Error);
  ::testing::internal::CaptureStderr();
  const Bodies delivered = drain("q");
  const std::string logged = ::testing::internal::GetCapturedStderr();

  EXPECT_EQ(delivered, (Bodies{"before", "after"}));
  EXPECT_NE(logged.find("queue 'q' lost the message at offset 1"), std::string::npos) << logged;
  EXPECT_EQ(broker.host().loader().damaged_count(), 1U);
}

TEST_F(Damage, F12_AnUnreadableBlockCostsOnlyTheMessageInIt) {
  Bodies published = numbered_range(0, 5, 3 * block_size);
  publish_all("q", published);
  ASSERT_TRUE(broker.stop());
  const FakeDisk::Spot spot = disk().find("<2>").at(0);
  disk().inode(spot.name).make_unreadable(spot.offset + block_size);
  start();

  published.erase(published.begin() + 2);
  EXPECT_TRUE(drain("q") == published);
  EXPECT_EQ(broker.host().loader().damaged_count(), 1U);
}

TEST_F(Damage, F13_DamagedFramingOrRecordsAreNotTakenForATornTail) {
  publish("q", "the last message");
  broker.advance(200ms);
  broker.kill();
  const FakeDisk::Spot body = disk().find("the last message").at(0);
  const std::uint64_t frame = block_floor(body.offset);

  for (const std::uint64_t offset : {frame, frame + 10, body.offset + 17}) {
    flip(body.name, offset);
    EXPECT_EQ(refusal(), "the journal is damaged in /data/000000000000.segment at byte " +
                             std::to_string(frame));
    flip(body.name, offset);
  }
}

TEST_F(Damage, F14_AnySegmentThatWasWrittenIsMissedWithOrWithoutACheckpoint) {
  publish_and_kill();
  for (int round = 0; round < 2; ++round) {
    for (const SegmentId segment : {0, 1, 2}) {
      const std::string name = segment_name(segment);
      const std::string bytes = disk().inode(name).durable();
      disk().lose_file(name);
      EXPECT_TRUE(failure_of(broker.start()).starts_with("/data/" + name + " is missing")) << name;
      broker.kill();
      disk().put_file(name, bytes);
    }
    start();
    ASSERT_TRUE(broker.stop());
  }
}

TEST_F(Damage, F14_TheLossOfEverySegmentFromSomePointOnIsNotTheEndOfTheLog) {
  publish_and_kill();
  for (const SegmentId first_lost : {2, 1}) {
    for (const std::string& name : disk().names()) {
      if (file_format::parse_segment_name(name) >= first_lost) disk().lose_file(name);
    }
    EXPECT_EQ(refusal(), "/data/" + segment_name(first_lost) + " is missing");
  }
}

TEST_F(Damage, F14_ALargeLastBatchWhoseSegmentsAreLostIsNotTakenForATornOne) {
  publish("q", numbered(1, 3 * segment_size));
  broker.kill();
  for (const std::string& name : disk().names()) {
    if (file_format::parse_segment_name(name) >= SegmentId{2}) disk().lose_file(name);
  }
  EXPECT_EQ(refusal(), "/data/" + segment_name(2) + " is missing");
}

TEST_F(Damage, F14_ATruncatedDuplicatedOrForeignSegmentIsNamed) {
  publish_and_kill();
  const std::string name = segment_name(1);
  TestBroker stranger({.seed = 2, .segment_size = segment_size});
  ASSERT_TRUE(stranger.start());

  disk().put_file(name, disk().inode(name).durable().substr(0, 8192));
  EXPECT_EQ(refusal(), "/data/" + name + " is truncated at byte 8192 of 69632");
  disk().put_file(name, disk().inode(segment_name(0)).durable());
  EXPECT_EQ(refusal(), "/data/" + name + " is a copy of 000000000000.segment");
  disk().put_file(name, stranger.disk().inode(name).durable());
  EXPECT_EQ(refusal(), "/data/" + name + " belongs to another store");
  disk().lose_file(file_format::manifest_name);
  EXPECT_EQ(refusal(), "/data/manifest is missing");
}

TEST_F(Damage, F15_EitherCheckpointMayBeDamaged) {
  for (const std::size_t slot : {0, 1}) {
    publish_all("q", numbered_range(0, 20, segment_size / 2));
    drain("q");
    broker.advance(5s);
    publish_all("q", bodies);
    ASSERT_FALSE(broker.journal().segments().contains(0));
    ASSERT_TRUE(broker.stop());

    flip(file_format::checkpoint_name(slot), block_size + 1);
    start();

    EXPECT_TRUE(drain("q") == bodies);
  }
}

TEST_F(Damage, F15_WithBothCheckpointsDamagedNothingIsDeleted) {
  publish_all("q", bodies);
  drain("q");
  broker.advance(5s);
  ASSERT_TRUE(broker.stop());
  for (const std::size_t slot : {0, 1}) flip(file_format::checkpoint_name(slot), block_size + 1);

  EXPECT_NE(refusal(), "");
}

TEST_F(Damage, F28_ASecondOwnerIsRefusedBeforeItTouchesAnything) {
  const std::uint64_t steps = disk().steps();
  ManualWorker worker;

  EXPECT_EQ(failure_of(open_file_journal(disk(), {worker, worker, worker}, {})),
            "/data is in use by another koine process");
  EXPECT_EQ(disk().steps(), steps);
}

TEST_F(Damage, F29_ANewerFormatIsRefusedUntouched) {
  publish_and_kill();
  std::string manifest = disk().inode(file_format::manifest_name).durable();
  store_big_endian(manifest.data() + 8, file_format::version + 1);
  store_big_endian(manifest.data() + 124, crc32c({manifest.data(), 124}));
  disk().put_file(file_format::manifest_name, manifest);

  EXPECT_TRUE(refusal().starts_with("/data was written by a newer Koine"));
}

}  // namespace
}  // namespace koine::test::damage_test
