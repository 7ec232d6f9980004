#include "tools/data/salvage.h"

#include <fmt/core.h>

#include "journal/file/checkpoint_file.h"
#include "journal/file/log_scanner.h"
#include "journal/file/segment_reader.h"
#include "tools/data/mender.h"
#include "tools/data/progress.h"
#include "tools/data/surveyed_disk.h"
#include "tools/data/walk.h"

namespace koine::data {
namespace {

using namespace file_format;

/// Does what recovery does, but goes on past each fault.
class Replay {
 public:
  Replay(const Store& store, const Survey& survey, Mender& mender, HostReport& report)
      : store_(store),
        survey_(survey),
        mender_(mender),
        report_(report),
        progress_(fmt::format("reading the log of host '{}'", report.name)) {}

  Result<void> run() {
    replay_checkpoint();
    const SegmentId first = store_.segment_of(log_end_);
    // Each unbroken row of segments is scanned by itself, as the gaps may be vast.
    for (auto next = survey_.segments.lower_bound(first); next != survey_.segments.end();) {
      const Position start = std::max(log_end_, store_.start_of(next->first));
      SegmentId end = next->first;
      for (; next != survey_.segments.end() && next->first == end; ++next) ++end;
      KOINE_TRY(replay_frames(start, store_.start_of(end)));
    }
    judge_end(name_missing(first));
    return {};
  }

 private:
  void replay_checkpoint() {
    std::optional<StoredCheckpoint> newest;
    std::string newest_path;
    for (const std::size_t slot : survey_.used_slots) {
      const std::string path = store_.disk().path_of(checkpoint_name(slot));
      std::optional<StoredCheckpoint> checkpoint = load_checkpoint(store_, slot);
      if (!checkpoint) {
        report_.faults.push_back(
            {path, 0, "the checkpoint is damaged, or a crash cut it short", true});
      } else if (!newest || checkpoint->at > newest->at) {
        newest = std::move(checkpoint);
        newest_path = path;
      }
    }
    if (!newest) return;
    report_.epoch = newest->epoch;
    log_end_ = block_floor(newest->at);
    if (const Result<void> replayed = mender_.replay(newest->records); !replayed) {
      report_.faults.push_back({newest_path, block_size, replayed.error().message});
      report_.lost_log.push_back({newest_path, block_size, newest->records.size()});
      mender_.skip_hole(std::nullopt);
    }
  }

  Result<void> replay_frames(Position start, Position end) {
    using Kind = LogScanner::Step::Kind;
    LogScanner scanner(store_, start, end);
    for (auto step = scanner.next(); step.kind != Kind::End; step = scanner.next()) {
      if (step.kind == Kind::Unread) {
        return Failure{
            fmt::format("cannot read {}: {}", store_.describe(step.at), step.error.message())};
      }
      if (step.kind == Kind::CutOff) {
        needed_end_ = store_.segment_of(end) + 1;
        break;
      }
      progress_.add(step.next - step.at);
      if (step.kind != Kind::Frame) continue;
      if (step.at > log_end_) lose(step.at - log_end_, "the log is damaged");
      log_end_ = step.at;
      if (const Result<void> replayed = mender_.replay(step.records); !replayed) {
        lose(step.next - step.at, replayed.error().message);
      }
      report_.epoch = step.epoch;
      log_end_ = step.next;
    }
    return {};
  }

  /// Returns whether any segment at or past the end of the log is missing or has a fault.
  bool name_missing(SegmentId first) {
    const SegmentId last = store_.segment_of(std::max<Position>(log_end_, 1) - 1);
    SegmentId end = std::max(needed_end_, last + Store::guard_segments + 1);
    if (!survey_.segments.empty()) end = std::max(end, survey_.segments.rbegin()->first + 1);
    bool is_end_harmed = survey_.faulted.lower_bound(last) != survey_.faulted.end();
    for (SegmentId segment = first; segment < end;) {
      const auto present = survey_.segments.lower_bound(segment);
      const SegmentId gap_end = present == survey_.segments.end() ? end : present->first;
      if (gap_end > segment) name_gap(segment, gap_end);
      is_end_harmed |= gap_end > std::max(segment, last);
      segment = gap_end + 1;
    }
    State& state = mender_.state();
    state.use().sweep(SIZE_MAX);
    for (const SegmentId segment : state.use().segments()) {
      if (segment < first && !survey_.segments.contains(segment)) name_gap(segment, segment + 1);
    }
    return is_end_harmed;
  }

  void name_gap(SegmentId first, SegmentId end) {
    if (end == first + 1 && survey_.faulted.contains(first)) return;
    std::string what = "the segment is missing";
    if (end > first + 1) what += ", as is each up to " + segment_name(end - 1);
    report_.faults.push_back({store_.disk().path_of(segment_name(first)), 0, std::move(what)});
  }

  /// The log is known to end here only if the next frame's place can be read, and has none.
  void judge_end(bool is_end_harmed) {
    if (!is_end_harmed) return;
    std::string block(block_size, 0);
    if (!SegmentReader(store_, UINT64_MAX).read(log_end_, block) ||
        decode_frame_header(block, store_.identity(), log_end_)) {
      lose(std::nullopt, "the end of the log is gone");
    }
  }

  void lose(std::optional<std::uint64_t> size, std::string what) {
    const std::string path = store_.disk().path_of(segment_name(store_.segment_of(log_end_)));
    report_.faults.push_back({path, store_.file_offset_of(log_end_), std::move(what)});
    report_.lost_log.push_back({path, store_.file_offset_of(log_end_), size});
    mender_.skip_hole(size);
  }

  const Store& store_;
  const Survey& survey_;
  Mender& mender_;
  HostReport& report_;
  Progress progress_;
  /// Where the next frame should be.
  Position log_end_ = 0;
  /// A frame reaches into the segment before this one.
  SegmentId needed_end_ = 0;
};

class FileSource final : public PayloadSource {
 public:
  explicit FileSource(const Store& store) : store_(store), reader_(store, UINT64_MAX) {}

  /// The page cache reads ahead.
  Result<void> expect(std::vector<Extent> /*extents*/) override { return {}; }

  Result<ByteView> read(Extent extent) override {
    bytes_.resize(extent.size);
    if (const Io<void> done = reader_.read_what_is_left(extent.position, bytes_); !done) {
      return store_.disk().failure("read", file_of(extent.position), done.error());
    }
    return ByteView(bytes_);
  }

  [[nodiscard]] Fault fault_at(Position position, std::string what) const override {
    return {store_.disk().path_of(file_of(position)), store_.file_offset_of(position),
            std::move(what)};
  }

 private:
  [[nodiscard]] std::string file_of(Position position) const {
    return segment_name(store_.segment_of(position));
  }

  const Store& store_;
  SegmentReader reader_;
  std::string bytes_;
};

}  // namespace

Result<HostReport> salvage_host(Disk& disk, std::string_view name, const item::Sink& sink) {
  const Result<Survey> survey = survey_files(disk);
  KOINE_TRY(survey);
  HostReport report{.name = std::string(name), .faults = survey->faults};
  if (survey->is_unborn) {
    KOINE_TRY(sink(item::Host{report.name}));
    return report;
  }
  const std::unique_ptr<Disk> surveyed = surveyed_disk(disk, *survey);
  const Result<Store> store = Store::open(*surveyed, std::nullopt);
  KOINE_TRY(store);
  Mender mender(store->segment_size());
  KOINE_TRY(Replay(*store, *survey, mender, report).run());
  report.dropped_changes = mender.dropped_changes();
  FileSource source(*store);
  KOINE_TRY(walk_host(source, mender, sink, report));
  return report;
}

}  // namespace koine::data
