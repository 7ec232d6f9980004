#pragma once

#include "base/worker.h"
#include "journal/postgres/log.h"

namespace koine::postgres {

/// A worker, and the session that only its jobs use.
struct Line {
  Worker& worker;
  Session& session;
};

struct JournalLines {
  Line commits;
  Line reads;
  Line housekeeping;
  /// For `read_now`.
  Session& immediate;
};

/// One host's journal in PostgreSQL. It may be destroyed while jobs are under way: their callbacks
/// then never run. Until it is claimed, any one thread at a time may use it.
class PostgresJournal final : public Journal {
 public:
  ///  Requires: the lines outlive this and its jobs.
  PostgresJournal(JournalRow row, JournalLines lines)
      : row_(std::move(row)), lines_(lines), replayer_(row_.id) {}

  /// Replays what has been committed, without claiming. A later claim goes on from there.
  Result<void> follow(Session& session, const Replay& replay) {
    return replayer_.catch_up(session, replay);
  }
  /// See `Replayer`.
  [[nodiscard]] bool is_lost() const { return replayer_.is_lost(); }
  [[nodiscard]] Position followed_head() const { return replayer_.head(); }

  /// Like `claim`, and names the new owner. It fails if the epoch is no longer `known`, so that of
  /// two that come at once, one wins. It uses the session of the commits.
  Result<Claim> claim_from(Epoch known, const std::string& owner, const Replay& replay);

  Result<Claim> claim(const Replay& replay) override;
  Room reserve(std::size_t size, Purpose purpose) override;
  /// PostgreSQL cannot set space aside, so this only says that no segment could be added.
  [[nodiscard]] bool is_full() const override { return is_full_; }
  [[nodiscard]] std::size_t room(Purpose purpose) const override;
  Position append(Epoch epoch, Position at, const Batch& batch,
                  std::function<void(Outcome)> done) override;
  void read(Read& read, std::function<void()> done) override;
  void read_now(Read& read) override { read_payloads(lines_.immediate, row_.id, read); }
  void store_checkpoint(Position at, CheckpointPieces pieces,
                        std::function<void(Result<void>)> done) override;
  [[nodiscard]] Position replay_floor() const override { return replay_floor_; }
  [[nodiscard]] std::size_t segment_size() const override { return row_.segment_size; }
  [[nodiscard]] const std::set<SegmentId>& segments() const override { return segments_; }
  [[nodiscard]] std::string describe(SegmentId segment) const override;
  void release(SegmentId segment) override;
  void on_room(std::function<void()> listener) override { on_room_ = std::move(listener); }

 private:
  /// Runs `job(Session&)` on the line, and then `done` with its result, if this still lives.
  template <typename Job, typename Done>
  void submit(Line line, Job job, Done done);
  void drop_next();
  /// The first segment that need not exist while the head is at `position`.
  [[nodiscard]] SegmentId supply_end_at(Position position) const;

  JournalRow row_;
  JournalLines lines_;
  Replayer replayer_;
  std::set<SegmentId> segments_;
  /// Every segment from the head's up to this exists.
  SegmentId supplied_end_ = 0;
  bool is_supplying_ = false;
  bool is_full_ = false;
  /// Released, and not dropped yet.
  std::set<SegmentId> undropped_;
  /// A try that waits for a lock holds up appends, so after a failure the next checkpoint resumes.
  enum class Dropping : std::uint8_t { Idle, Busy, Failed } dropping_ = Dropping::Idle;
  Position checkpoint_at_ = 0;
  Position replay_floor_ = 0;
  std::uint32_t checkpoint_count_ = 0;
  std::function<void()> on_room_;
  std::shared_ptr<bool> is_alive_ = std::make_shared<bool>();
};

}  // namespace koine::postgres
