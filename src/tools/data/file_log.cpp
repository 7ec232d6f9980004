#include "tools/data/file_log.h"

#include <random>

#include "journal/file/checkpoint_file.h"
#include "journal/file/file_journal.h"
#include "journal/file/frame_writer.h"

namespace koine::data {
namespace {

class FileLog final : public PayloadLog {
 public:
  // The log has no records, so it starts past segment 0, which is then removed. Otherwise a store
  // that lost both checkpoints would replay as a sound and empty one.
  explicit FileLog(const Store& store) : store_(store), writer_(store), end_(store.start_of(1)) {}

  [[nodiscard]] std::size_t segment_size() const override { return store_.segment_size(); }

 private:
  [[nodiscard]] Position head() const override { return end_ + file_format::FrameHeader::size; }

  Result<void> append(const Batch& batch) override {
    const Position end = block_ceiling(head() + batch.size());
    while (next_segment_ <= store_.segment_of(end) + Store::guard_segments) {
      KOINE_TRY(store_.prepare_segment(next_segment_++, std::nullopt));
    }
    return writer_.write(0, std::exchange(end_, end), batch);
  }

  Result<void> store_checkpoint(Epoch epoch, const CheckpointPieces& checkpoint) override {
    const std::string first = file_format::segment_name(0);
    if (const Io<void> removed = store_.disk().remove(first); !removed) {
      return store_.disk().failure("remove", first, removed.error());
    }
    for (std::size_t slot = 0; slot < checkpoint_slots; ++slot) {
      KOINE_TRY(write_checkpoint(store_, slot, head(), epoch, checkpoint));
    }
    return {};
  }

  Store store_;
  FrameWriter writer_;
  Position end_;
  SegmentId next_segment_ = Store::guard_segments + 1;
};

}  // namespace

Result<std::unique_ptr<PayloadLog>> create_file_log(Disk& disk) {
  std::random_device random;
  const Result<Store> store = Store::open(
      disk, file_format::Identity{std::uniform_int_distribution<std::uint64_t>()(random),
                                  FileJournalOptions{}.segment_size});
  KOINE_TRY(store);
  return std::make_unique<FileLog>(*store);
}

}  // namespace koine::data
