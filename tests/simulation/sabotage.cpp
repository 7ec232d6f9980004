#include "simulation/sabotage.h"

#include <algorithm>

#include "core/record_codec.h"

namespace koine::test {
namespace {

class PassingFile : public File {
 public:
  explicit PassingFile(std::unique_ptr<File> real) : real_(std::move(real)) {}

  Io<std::size_t> read_some(std::uint64_t offset, std::span<char> into) override {
    return real_->read_some(offset, into);
  }
  Io<std::size_t> write_some(std::uint64_t offset, ByteView bytes) override {
    return real_->write_some(offset, bytes);
  }
  Io<void> sync() override { return real_->sync(); }
  Io<void> allocate(std::uint64_t size) override { return real_->allocate(size); }
  Io<void> truncate(std::uint64_t size) override { return real_->truncate(size); }
  Io<std::uint64_t> size() override { return real_->size(); }

 private:
  std::unique_ptr<File> real_;
};

class PassingDisk : public Disk {
 public:
  explicit PassingDisk(Disk& real) : real_(real) {}

  Io<void> lock() override { return real_.lock(); }
  Io<std::vector<std::string>> list() override { return real_.list(); }
  Io<std::unique_ptr<File>> open(const std::string& name, Mode mode) override {
    return real_.open(name, mode);
  }
  Io<void> rename(const std::string& from, const std::string& to) override {
    return real_.rename(from, to);
  }
  Io<void> remove(const std::string& name) override { return real_.remove(name); }
  Io<void> sync_names() override { return real_.sync_names(); }
  std::string path_of(const std::string& name) const override { return real_.path_of(name); }

 private:
  Disk& real_;
};

class PassingJournal : public Journal {
 public:
  explicit PassingJournal(Journal& real) : real_(real) {}

  Result<Claim> claim(const Replay& replay) override { return real_.claim(replay); }
  Room reserve(std::size_t size, Purpose purpose) override { return real_.reserve(size, purpose); }
  bool is_full() const override { return real_.is_full(); }
  std::size_t room(Purpose purpose) const override { return real_.room(purpose); }
  Position append(Epoch epoch, Position at, const Batch& batch,
                  std::function<void(Outcome)> done) override {
    return real_.append(epoch, at, batch, std::move(done));
  }
  void read(Read& read, std::function<void()> done) override { real_.read(read, std::move(done)); }
  void read_now(Read& read) override { real_.read_now(read); }
  void store_checkpoint(Position at, CheckpointPieces pieces,
                        std::function<void(Result<void>)> done) override {
    real_.store_checkpoint(at, std::move(pieces), std::move(done));
  }
  Position replay_floor() const override { return real_.replay_floor(); }
  std::size_t segment_size() const override { return real_.segment_size(); }
  const std::set<SegmentId>& segments() const override { return real_.segments(); }
  std::string describe(SegmentId segment) const override { return real_.describe(segment); }
  void release(SegmentId segment) override { real_.release(segment); }
  void on_room(std::function<void()> listener) override { real_.on_room(std::move(listener)); }

 private:
  Journal& real_;
};

Batch copy_of(const Batch& batch) {
  Batch copy;
  copy.payloads.append(batch.payloads.view());
  copy.records.append(batch.records.view());
  return copy;
}

/// Commits are written and never synced.
struct NoSync final : PassingDisk {
  using PassingDisk::PassingDisk;

  struct UnsyncedFile final : PassingFile {
    using PassingFile::PassingFile;
    Io<void> sync() override { return {}; }
  };

  Io<std::unique_ptr<File>> open(const std::string& name, Mode mode) override {
    auto file = PassingDisk::open(name, mode);
    if (!file || mode != Mode::WriteDirect) return file;
    return std::make_unique<UnsyncedFile>(std::move(*file));
  }
};

struct NoNameSync final : PassingDisk {
  using PassingDisk::PassingDisk;

  Io<void> sync_names() override { return {}; }
};

/// Says that a batch is durable while it is still on its way: whenever the host next asks for room.
/// Nothing else may overtake the batch, so that only the confirm is wrong.
class EarlyConfirm final : public PassingJournal {
 public:
  using PassingJournal::PassingJournal;

  Position append(Epoch epoch, Position at, const Batch& batch,
                  std::function<void(Outcome)> done) override {
    copy_ = copy_of(batch);
    done_ = std::move(done);
    is_writing_ = true;
    return PassingJournal::append(epoch, at, copy_, [this](const Outcome& outcome) {
      is_writing_ = false;
      if (done_) std::exchange(done_, nullptr)(outcome);
      if (outcome.kind != Outcome::Kind::Durable) has_failed_ = true;
      for (const auto& call : std::exchange(put_off_, {})) {
        if (!has_failed_) call();
      }
    });
  }

  Room reserve(std::size_t size, Purpose purpose) override {
    if (purpose == Purpose::Bookkeeping && (is_writing_ || has_failed_)) return Room::Coming;
    if (done_) std::exchange(done_, nullptr)(Outcome{});
    return PassingJournal::reserve(size, purpose);
  }

  void store_checkpoint(Position at, CheckpointPieces pieces,
                        std::function<void(Result<void>)> done) override {
    const auto store = [=, this] { PassingJournal::store_checkpoint(at, pieces, done); };
    is_writing_ || has_failed_ ? put_off_.push_back(store) : store();
  }

 private:
  Batch copy_;
  std::function<void(Outcome)> done_;
  std::vector<std::function<void()>> put_off_;
  bool is_writing_ = false;
  bool has_failed_ = false;
};

/// Stragglers are recorded as moved, so their segment is released, but are not really written.
class NoCopyForward final : public PassingJournal {
 public:
  using PassingJournal::PassingJournal;

  Position append(Epoch epoch, Position at, const Batch& batch,
                  std::function<void(Outcome)> done) override {
    copy_ = copy_of(batch);
    std::ignore = record::read_each(batch.records.view(), [&](const record::Record& record) {
      if (const auto* moved = std::get_if<record::Moved>(&record)) {
        std::fill_n(copy_.payloads.data() + (moved->position - at), stored_size_min, 0);
      }
      return true;
    });
    return PassingJournal::append(epoch, at, copy_, std::move(done));
  }

 private:
  Batch copy_;
};

/// Segments that the host has released stay on the disk.
class NoRelease final : public PassingJournal {
 public:
  using PassingJournal::PassingJournal;

  void release(SegmentId segment) override { released_.insert(segment); }

  const std::set<SegmentId>& segments() const override {
    shown_ = PassingJournal::segments();
    for (const SegmentId segment : released_) shown_.erase(segment);
    return shown_;
  }

 private:
  std::set<SegmentId> released_;
  mutable std::set<SegmentId> shown_;
};

/// The host acts on each record as it is, and the journal gets what `Forge` makes of it, if any.
template <std::optional<record::Record> (*Forge)(const record::Record&)>
class Forger final : public PassingJournal {
 public:
  using PassingJournal::PassingJournal;

  Position append(Epoch epoch, Position at, const Batch& batch,
                  std::function<void(Outcome)> done) override {
    copy_ = copy_of(batch);
    copy_.records.clear();
    std::ignore = record::read_each(batch.records.view(), [this](const record::Record& record) {
      if (const auto forged = Forge(record)) record::write(copy_.records, *forged);
      return true;
    });
    return PassingJournal::append(epoch, at, copy_, std::move(done));
  }

 private:
  Batch copy_;
};

std::optional<record::Record> without_rewinds(const record::Record& record) {
  if (std::holds_alternative<record::Rewound>(record)) return std::nullopt;
  return record;
}

/// After a recovery, messages seem a second older than they are.
std::optional<record::Record> with_early_marks(const record::Record& record) {
  const auto* mark = std::get_if<record::TimeMarked>(&record);
  if (mark == nullptr) return record;
  return record::TimeMarked{mark->partition, mark->offset, mark->time - std::chrono::seconds(1)};
}

template <typename Wrapper>
void wrap_disk(TestBrokerOptions& options) {
  options.wrap_disk = [](Disk& real) { return std::make_unique<Wrapper>(real); };
}

template <typename Wrapper>
void wrap_journal(TestBrokerOptions& options) {
  options.wrap_journal = [](Journal& real) { return std::make_unique<Wrapper>(real); };
}

constexpr Sabotage all[] = {
    {"no-sync", "recovery broke a promise", wrap_disk<NoSync>},
    {"no-name-sync", "the broker did not start", wrap_disk<NoNameSync>},
    {"early-confirm", "recovery broke a promise", wrap_journal<EarlyConfirm>},
    {"no-copy-forward", "though nothing had damaged it", wrap_journal<NoCopyForward>},
    {"no-release", "of the disk", wrap_journal<NoRelease>},
    {"no-rewind", "recovery broke a promise", wrap_journal<Forger<without_rewinds>>},
    {"early-marks", "before its time", wrap_journal<Forger<with_early_marks>>},
};

}  // namespace

std::span<const Sabotage> sabotages() { return all; }

}  // namespace koine::test
