#include "journal/postgres/postgres_journal.h"

#include <fmt/core.h>

#include "base/log/log.h"
#include "journal/postgres/upkeep.h"

namespace koine::postgres {

template <typename Job, typename Done>
void PostgresJournal::submit(Line line, Job job, Done done) {
  const auto result = std::make_shared<std::optional<std::invoke_result_t<Job, Session&>>>();
  const std::weak_ptr<bool> is_alive = is_alive_;
  line.worker.submit(
      [result, is_alive, &session = line.session, job = std::move(job)] {
        if (!is_alive.expired()) result->emplace(job(session));
      },
      [result, is_alive, done = std::move(done)] {
        if (*result && !is_alive.expired()) done(std::move(**result));
      });
}

Result<Journal::Claim> PostgresJournal::claim(const Replay& replay) {
  const Result<Rows> row = lines_.commits.session.run(
      {"SELECT epoch FROM koine_journals WHERE id = $1::bigint", {row_.id}});
  KOINE_TRY(row);
  return claim_from(row->size() > 0 ? static_cast<Epoch>(row->number(0, 0)) : 0, "", replay);
}

Result<Journal::Claim> PostgresJournal::claim_from(Epoch known, const std::string& owner,
                                                   const Replay& replay) {
  Session& session = lines_.commits.session;
  if (is_lost()) return follow(session, replay).error();
  // Once this is durable so is all before it, even a batch whose own commit was never answered.
  const Result<Rows> claimed = session.run({R"(
    UPDATE koine_journals SET epoch = epoch + 1, owner = nullif($3::text, '')
    WHERE id = $1::bigint AND epoch = $2::bigint RETURNING epoch, head, checkpoint_at, replay_floor)",
                                            {row_.id, known, owner}});
  KOINE_TRY(claimed);
  if (claimed->size() == 0) return Failure{"another broker has claimed the journal first"};
  row_.epoch = static_cast<Epoch>(claimed->number(0, 0));
  row_.head = claimed->number(0, 1);
  checkpoint_at_ = claimed->number(0, 2);
  replay_floor_ = claimed->number(0, 3);
  KOINE_TRY(follow(session, replay));
  if (followed_head() != row_.head) return Failure{"another broker has claimed the journal since"};

  Result<std::set<SegmentId>> segments = numbered_tables(session, segment_prefix(row_.id));
  KOINE_TRY(segments);
  segments_ = std::move(*segments);
  for (supplied_end_ = row_.head / row_.segment_size; supplied_end_ < supply_end_at(row_.head);
       ++supplied_end_) {
    if (segments_.insert(supplied_end_).second)
      KOINE_TRY(create_segments(session, row_, supplied_end_, supplied_end_ + 1));
  }
  return Claim{row_.epoch, row_.head, checkpoint_at_};
}

SegmentId PostgresJournal::supply_end_at(Position position) const {
  constexpr SegmentId spare_count = 2;
  return (position / row_.segment_size) + 1 + spare_count;
}

Journal::Room PostgresJournal::reserve(std::size_t size, Purpose /*purpose*/) {
  const SegmentId end = supply_end_at(row_.head + size);
  if (end > supplied_end_ && !std::exchange(is_supplying_, true)) {
    submit(
        lines_.housekeeping,
        [row = row_, first = supplied_end_, end](Session& session) {
          return create_segments(session, row, first, end);
        },
        [this, end](const Result<void>& created) {
          is_supplying_ = false;
          // A failure is tried again when somebody next asks for room, not at once.
          if (std::exchange(is_full_, !created) && is_full_) return;
          if (is_full_) log::warning("cannot add a segment: {}", created.error().message);
          while (!is_full_ && supplied_end_ < end) segments_.insert(supplied_end_++);
          if (on_room_) on_room_();
        });
  }
  if (row_.head + size + Append::overhead <= supplied_end_ * row_.segment_size)
    return Room::Reserved;
  return is_full_ ? Room::Full : Room::Coming;
}

std::size_t PostgresJournal::room(Purpose /*purpose*/) const {
  const Position first = row_.head + Append::overhead;
  return std::max(supplied_end_ * row_.segment_size, first) - first;
}

Position PostgresJournal::append(Epoch epoch, Position at, const Batch& batch,
                                 std::function<void(Outcome)> done) {
  KOINE_CHECK(at == row_.head);
  const auto rows = std::make_shared<const Append>(row_, at, batch);
  submit(
      lines_.commits,
      [rows, epoch](Session& session) { return session.run(rows->statement(epoch)); },
      [done = std::move(done)](const Result<Rows>& moved) {
        if (!moved) {
          done({Outcome::Kind::Unknown, moved.error().message});
        } else if (moved->number(0, 0) == 0) {
          done({Outcome::Kind::Fenced, "another broker has claimed its journal"});
        } else {
          done({});
        }
      });
  return row_.head = rows->end();
}

void PostgresJournal::read(Read& read, std::function<void()> done) {
  submit(
      lines_.reads,
      [journal = row_.id, extents = read.extents](Session& session) {
        Read own{extents};
        read_payloads(session, journal, own);
        return own;
      },
      [&read, done = std::move(done)](Read finished) {
        read = std::move(finished);
        done();
      });
}

void PostgresJournal::store_checkpoint(Position at, CheckpointPieces pieces,
                                       std::function<void(Result<void>)> done) {
  const std::uint64_t number = (std::uint64_t{row_.epoch} << 32U) | ++checkpoint_count_;
  submit(
      lines_.housekeeping,
      [row = row_, number, at, pieces = std::move(pieces)](Session& session) {
        return write_checkpoint(session, row.id, row.epoch, number, at, pieces);
      },
      [this, at, done = std::move(done)](const Result<void>& stored) {
        if (stored) replay_floor_ = std::exchange(checkpoint_at_, at);
        if (dropping_ == Dropping::Failed) dropping_ = Dropping::Idle;
        drop_next();
        done(stored);
      });
}

std::string PostgresJournal::describe(SegmentId segment) const {
  return fmt::format("the table {}{}", segment_prefix(row_.id), segment);
}

void PostgresJournal::release(SegmentId segment) {
  KOINE_CHECK(segment < replay_floor_ / row_.segment_size);
  segments_.erase(segment);
  undropped_.insert(segment);
  drop_next();
}

// One at a time, so that a new segment never waits behind many.
void PostgresJournal::drop_next() {
  if (dropping_ != Dropping::Idle || undropped_.empty()) return;
  dropping_ = Dropping::Busy;
  const SegmentId next = *undropped_.begin();
  submit(
      lines_.housekeeping,
      [journal = row_.id, next](Session& session) { return drop_segment(session, journal, next); },
      [this, next](const Result<void>& dropped) {
        dropping_ = dropped ? Dropping::Idle : Dropping::Failed;
        if (dropped) {
          undropped_.erase(next);
          drop_next();
        } else {
          log::warning("cannot drop {} yet: {}", describe(next), dropped.error().message);
        }
      });
}

}  // namespace koine::postgres
