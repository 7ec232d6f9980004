#pragma once

#include "journal/postgres/tables.h"

namespace koine::postgres {

// A journal's batches, as rows. A batch is its payloads, its records and the CRC-32C of those,
// cut into rows that each fit a page and lie in one segment.

class Append {
 public:
  Append(const JournalRow& journal, Position at, const Batch& batch);

  /// Advances the head where the epoch and the head match, and inserts the rows. It gives a count
  /// of 0 if they do not. Borrows from this.
  [[nodiscard]] Statement statement(Epoch epoch) const;
  [[nodiscard]] Position end() const { return at_ + bytes_.size(); }

  static constexpr std::size_t overhead = sizeof(std::uint32_t);

 private:
  JournalId journal_;
  std::size_t segment_size_;
  Position at_;
  std::size_t payloads_size_;
  Buffer bytes_;
};

/// As `Journal::read`.
void read_payloads(Session& session, JournalId journal, Read& read);

/// Replays a journal, and goes on from there each time that it is asked. It changes nothing, so it
/// may follow a journal that another owns.
class Replayer {
 public:
  explicit Replayer(JournalId journal) : journal_(journal) {}

  /// Replays what has been committed, starting with the checkpoint.
  Result<void> catch_up(Session& session, const Journal::Replay& replay);

  /// Whether the last failure cannot be mended by asking again. What has been replayed is then of
  /// no use: the log has been freed ahead of this, or a promoted standby never had the last batch.
  [[nodiscard]] bool is_lost() const { return loss_.has_value(); }
  /// The end of what has been replayed.
  [[nodiscard]] Position head() const { return head_; }

 private:
  Result<void> replay_checkpoint(Session& session, const Rows& journal,
                                 const Journal::Replay& replay);
  Result<void> replay_window(Session& session, Position end, const Journal::Replay& replay);
  Failure lose(std::string reason);

  const JournalId journal_;
  /// 0 before the checkpoint.
  Position head_ = 0;
  /// Rows below this have been read. It may lie within a batch.
  Position read_to_ = 0;
  /// Of that batch.
  Buffer records_;
  /// The last row that was read. An owner writes each place once, so these two tell its content.
  std::optional<std::pair<Position, Epoch>> last_row_;
  std::optional<Failure> loss_;
};

}  // namespace koine::postgres
