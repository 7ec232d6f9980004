#include "journal/postgres/log.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/packing/crc32c.h"

namespace koine::postgres {

namespace {

/// With its other columns, one row fills a page of 8 KiB.
constexpr std::size_t row_size_max = 8000;
/// The most log whose records one query brings.
constexpr std::size_t window_size = 8 * mebibyte;

std::string array_of(const std::vector<std::uint64_t>& numbers) {
  return fmt::format("{{{}}}", fmt::join(numbers, ","));
}

/// The ranges that one statement reads.
struct Stretch {
  std::vector<Position> firsts;
  std::vector<Position> ends;

  /// The bounds are in the text, so that the planner opens only the segments between them.
  [[nodiscard]] Statement statement(JournalId journal) const {
    return {fmt::format(R"(
    SELECT greatest(at, first), substring(bytes FROM (greatest(first - at, 0) + 1)::integer
                                          FOR greatest(least(last, at + {1}) - greatest(at, first), 0)::integer)
    FROM unnest($1::bigint[], $2::bigint[]) AS wanted (first, last), LATERAL (
      SELECT at, bytes FROM {0}
      WHERE at > first - {1} AND at < last AND at > {2} - {1} AND at < {3} OFFSET 0
    ) AS piece)",
                        log_table(journal), row_size_max, firsts.front(), ends.back()),
            {array_of(firsts), array_of(ends)}};
  }
};

/// Extents that lie close together are fetched as one, and those a segment apart by two statements.
std::vector<Statement> select_extents(JournalId journal, const std::vector<Extent>& extents) {
  constexpr std::size_t gap_max = row_size_max / 4;
  std::vector<Statement> statements;
  Stretch stretch{{extents.front().position}, {extents.front().end()}};
  for (const Extent& extent : extents) {
    if (extent.position > stretch.ends.back() + default_segment_size)
      statements.push_back(std::exchange(stretch, {}).statement(journal));
    if (stretch.ends.empty() || extent.position > stretch.ends.back() + gap_max) {
      stretch.firsts.push_back(extent.position);
      stretch.ends.push_back(0);
    }
    stretch.ends.back() = std::max(stretch.ends.back(), extent.end());
  }
  statements.push_back(stretch.statement(journal));
  return statements;
}

}  // namespace

Append::Append(const JournalRow& journal, Position at, const Batch& batch)
    : journal_(journal.id),
      segment_size_(journal.segment_size),
      at_(at),
      payloads_size_(batch.payloads.size()) {
  bytes_.reserve(batch.size() + overhead);
  bytes_.append(batch.payloads.view());
  bytes_.append(batch.records.view());
  bytes_.put(crc32c(batch.records.view()));
}

Statement Append::statement(Epoch epoch) const {
  std::vector<std::uint64_t> starts;
  std::vector<std::uint64_t> sizes;
  for (std::size_t start = 0; start < bytes_.size(); start += sizes.back()) {
    starts.push_back(start);
    sizes.push_back(std::min(
        {row_size_max, bytes_.size() - start, segment_size_ - ((at_ + start) % segment_size_)}));
  }
  return {fmt::format(R"(
    WITH moved AS (
      UPDATE koine_journals SET head = $2::bigint + length($3::bytea)
      WHERE id = {} AND epoch = $1::bigint AND head = $2::bigint RETURNING head
    ), written AS (
      INSERT INTO {}
      SELECT $2 + start, $2, $1, CASE WHEN start + size > $4::integer THEN greatest($4 - start, 0) END,
             $2 + start + size = moved.head, substring($3 FROM start + 1 FOR size)
      FROM moved, unnest($5::integer[], $6::integer[]) AS piece (start, size)
    ) SELECT count(*) FROM moved)",
                      journal_, log_table(journal_)),
          {epoch, at_, Bytes{bytes_.view()}, payloads_size_, array_of(starts), array_of(sizes)},
          true};
}

void read_payloads(Session& session, JournalId journal, Read& read) {
  read.bytes.clear();
  if (read.extents.empty()) return;
  const Result<std::vector<Rows>> results = session.run(select_extents(journal, read.extents));
  if (!results) {
    read.failure = results.error();
    return;
  }

  std::vector<std::pair<Position, ByteView>> pieces;
  for (const Rows& rows : *results) {
    for (int row = 0; row < rows.size(); ++row) {
      if (!rows.bytes(row, 1).empty()) pieces.emplace_back(rows.number(row, 0), rows.bytes(row, 1));
    }
  }
  const auto end_of = [](const std::pair<Position, ByteView>& piece) {
    return piece.first + piece.second.size();
  };
  std::ranges::sort(pieces, {}, end_of);
  const std::size_t size = read.size();
  char* out = read.bytes.extend(size);
  std::fill_n(out, size, 0);
  for (const Extent& extent : read.extents) {
    for (auto piece = std::ranges::upper_bound(pieces, extent.position, {}, end_of);
         piece != pieces.end() && piece->first < extent.end(); ++piece) {
      const Position first = std::max(piece->first, extent.position);
      piece->second.copy(out + (first - extent.position), extent.end() - first,
                         first - piece->first);
    }
    out += extent.size;
  }
}

Result<void> Replayer::catch_up(Session& session, const Journal::Replay& replay) {
  if (loss_) return *loss_;
  const Result<Rows> journal =
      session.run({"SELECT head, checkpoint, checkpoint_at, checkpoint_crc FROM koine_journals "
                   "WHERE id = $1::bigint",
                   {journal_},
                   true});
  KOINE_TRY(journal);
  if (journal->size() == 0) return lose("the journal has been deleted");
  if (head_ == 0) KOINE_TRY(replay_checkpoint(session, *journal, replay));
  const Position head = journal->number(0, 0);
  if (head < read_to_) return lose("the database has lost batches that it had shown");
  do {
    KOINE_TRY(replay_window(session, std::min(head, read_to_ + window_size), replay));
  } while (read_to_ < head);
  if (head_ != head) return lose(fmt::format("the log is missing from position {} on", head_));
  return {};
}

Result<void> Replayer::replay_checkpoint(Session& session, const Rows& journal,
                                         const Journal::Replay& replay) {
  if (const std::uint64_t number = journal.number(0, 1); number != 0) {
    const std::string table = checkpoint_prefix(journal_) + std::to_string(number);
    const Result<Rows> rows =
        session.run({fmt::format("SELECT bytes FROM {} ORDER BY number", table)});
    KOINE_TRY(rows);
    Buffer records;
    for (int row = 0; row < rows->size(); ++row) records.append(rows->bytes(row, 0));
    if (crc32c(records.view()) != journal.number(0, 3)) return lose(table + " is damaged");
    if (const Result<void> applied = replay(records.view()); !applied)
      return lose(table + ": " + applied.error().message);
  }
  read_to_ = head_ = std::max<Position>(journal.number(0, 2), 1);
  return {};
}

Result<void> Replayer::replay_window(Session& session, Position end,
                                     const Journal::Replay& replay) {
  const Result<Rows> rows = session.run(
      {fmt::format(R"(
    SELECT at, epoch, batch_at, is_last, length(bytes)::bigint, substring(bytes FROM records_from + 1)
    FROM {} WHERE (at >= {} AND at < {} AND records_from IS NOT NULL) OR at = {}
    ORDER BY at)",
                   log_table(journal_), read_to_, end, last_row_ ? last_row_->first : 0)});
  KOINE_TRY(rows);
  const auto identity_of = [&rows](int row) {
    return std::pair(rows->number(row, 0), static_cast<Epoch>(rows->number(row, 1)));
  };
  if (last_row_ && (rows->size() == 0 || identity_of(0) != *last_row_))
    return lose("the log no longer has the batch that was replayed last");

  for (int row = last_row_ ? 1 : 0; row < rows->size(); ++row) {
    last_row_ = identity_of(row);
    if (rows->number(row, 2) != head_)
      return lose(fmt::format("the log is missing at position {}", head_));
    records_.append(rows->bytes(row, 5));
    if (!rows->flag(row, 3)) continue;
    const ByteView records = records_.view().substr(0, records_.size() - Append::overhead);
    if (records_.size() < Append::overhead ||
        crc32c(records) != load_big_endian<std::uint32_t>(records.data() + records.size())) {
      return lose(fmt::format("the batch at position {} is damaged", head_));
    }
    if (const Result<void> applied = replay(records); !applied)
      return lose(fmt::format("the batch at position {}: {}", head_, applied.error().message));
    head_ = rows->number(row, 0) + rows->number(row, 4);
    records_.clear();
  }
  read_to_ = end;
  records_.trim(mebibyte);
  return {};
}

Failure Replayer::lose(std::string reason) {
  return loss_.emplace(Failure{fmt::format("{}: {}", log_table(journal_), reason)});
}

}  // namespace koine::postgres
