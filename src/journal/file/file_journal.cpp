#include "journal/file/file_journal.h"

#include <algorithm>

#include "journal/file/frame_writer.h"
#include "journal/file/payload_reader.h"
#include "journal/file/recovery.h"
#include "journal/file/segment_reader.h"
#include "journal/file/segment_supply.h"

namespace koine {
namespace {

using file_format::FrameHeader;

class FileJournal final : public Journal {
 public:
  FileJournal(const Store& store, JournalWorkers workers)
      : store_(store), workers_(workers), writer_(store), reader_(store) {}

  Result<Claim> claim(const Replay& replay) override {
    Result<Recovered> recovered = recover(store_, replay);
    KOINE_TRY(recovered);
    KOINE_TRY(sync_recovered(*recovered));
    checkpoints_ = recovered->checkpoints;
    epoch_ = recovered->last_epoch + 1;
    supply_.emplace(store_, workers_.housekeeping, std::move(recovered->segments));
    // An empty frame makes the new epoch durable and covers whatever was torn.
    durable_end_ = log_end_ = recovered->log_end + block_size;
    KOINE_TRY(supply_->reserve_now(log_end_));
    KOINE_TRY(writer_.write(epoch_, recovered->log_end, Batch{}));
    allocate_checkpoints(store_, recovered->checkpoint_size);
    supply_->reserve(log_end_, Purpose::Messages);
    return Claim{epoch_, head(), std::ranges::max(checkpoints_)};
  }

  Room reserve(std::size_t size, Purpose purpose) override {
    return supply_->reserve(block_ceiling(head() + size), purpose);
  }

  [[nodiscard]] bool is_full() const override { return supply_->is_full(); }

  [[nodiscard]] std::size_t room(Purpose purpose) const override {
    return std::max(block_floor(supply_->limit(purpose)), head()) - head();
  }

  Position append(Epoch epoch, Position at, const Batch& batch,
                  std::function<void(Outcome)> done) override {
    // The lock on the directory is the fence, so no other owner can have appeared.
    KOINE_CHECK(epoch == epoch_ && at == head() && durable_end_ == log_end_);
    const Position frame = std::exchange(log_end_, block_ceiling(at + batch.size()));
    workers_.commits.submit(
        [this, epoch, frame, &batch] { written_ = writer_.write(epoch, frame, batch); },
        [this, done = std::move(done)] {
          if (written_) durable_end_ = log_end_;
          done(written_ ? Outcome{} : Outcome{Outcome::Kind::Unknown, written_.error().message});
        });
    return head();
  }

  void read(Read& read, std::function<void()> done) override {
    workers_.reads.submit([this, &read, open = open_segment()] { reader_.read(read, open); },
                          std::move(done));
  }

  void read_now(Read& read) override { SegmentReader(store_, open_segment()).read(read); }

  void store_checkpoint(Position at, CheckpointPieces pieces,
                        std::function<void(Result<void>)> done) override {
    KOINE_CHECK(block_floor(at) <= durable_end_);
    const std::size_t slot = std::ranges::min_element(checkpoints_) - checkpoints_.begin();
    auto stored = std::make_shared<Result<void>>();
    workers_.housekeeping.submit(
        [this, slot, at, stored, pieces = std::move(pieces)] {
          *stored = write_checkpoint(store_, slot, at, epoch_, pieces);
        },
        [this, slot, at, stored, done = std::move(done)] {
          if (*stored) checkpoints_[slot] = at;
          done(*stored);
        });
  }

  /// The older checkpoint, so that damage to the newer one loses nothing.
  [[nodiscard]] Position replay_floor() const override { return std::ranges::min(checkpoints_); }
  [[nodiscard]] std::size_t segment_size() const override { return store_.segment_size(); }
  [[nodiscard]] const std::set<SegmentId>& segments() const override { return supply_->segments(); }

  [[nodiscard]] std::string describe(SegmentId segment) const override {
    return store_.disk().path_of(file_format::segment_name(segment));
  }

  void release(SegmentId segment) override {
    KOINE_CHECK(segment < store_.segment_of(replay_floor()));
    supply_->release(segment);
  }

  void on_room(std::function<void()> listener) override { supply_->on_room(std::move(listener)); }

 private:
  [[nodiscard]] Position head() const { return log_end_ + FrameHeader::size; }
  [[nodiscard]] SegmentId open_segment() const { return store_.segment_of(durable_end_); }

  /// A killed process may have left its last frame, its checkpoint or a rename unsynced.
  Result<void> sync_recovered(const Recovered& recovered) {
    std::vector<std::string> names;
    for (SegmentId segment = store_.segment_of(recovered.last_frame);
         store_.start_of(segment) < recovered.log_end; ++segment) {
      names.push_back(file_format::segment_name(segment));
    }
    for (std::size_t slot = 0; slot < checkpoint_slots; ++slot) {
      if (recovered.checkpoints[slot] != 0) names.push_back(file_format::checkpoint_name(slot));
    }
    Disk& disk = store_.disk();
    for (const std::string& name : names) {
      const auto file = disk.open(name, Disk::Mode::WriteDirect);
      const Io<void> synced = file ? (*file)->sync() : file.error();
      if (!synced) return disk.failure("sync", name, synced.error());
    }
    if (const Io<void> synced = disk.sync_names(); !synced) {
      return disk.failure("sync", "", synced.error());
    }
    return {};
  }

  const Store store_;
  JournalWorkers workers_;
  /// These two belong to the commit worker while an append is unfinished.
  FrameWriter writer_;
  Result<void> written_;
  /// Belongs to the read worker.
  PayloadReader reader_;
  std::optional<SegmentSupply> supply_;
  std::array<Position, checkpoint_slots> checkpoints_{};
  Epoch epoch_ = 0;
  Position log_end_ = 0;
  Position durable_end_ = 0;
};

}  // namespace

Result<std::unique_ptr<Journal>> open_file_journal(Disk& disk, JournalWorkers workers,
                                                   const FileJournalOptions& options) {
  const Result<Store> store =
      Store::open(disk, file_format::Identity{options.store_id, options.segment_size});
  KOINE_TRY(store);
  return std::make_unique<FileJournal>(*store, workers);
}

}  // namespace koine
