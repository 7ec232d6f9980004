#include "doors/kafka/producers.h"

#include <fmt/core.h>

namespace koine::kafka {
namespace {

constexpr std::string_view producer_note_prefix = "kafka/producer/";

WallTime take_time(ByteReader& note) { return WallTime(Millis(note.get<std::int64_t>())); }

}  // namespace

ProducerHistory::ProducerHistory(LogHandle& log, std::uint32_t partition, const Batch& batch)
    : log_(log),
      note_name_(fmt::format("{}{}/{}", producer_note_prefix, batch.origin.producer_id, partition)),
      epoch_(batch.origin.epoch),
      batch_{batch.origin.first_sequence, batch.count} {
  ByteReader note(log.note(note_name_).value_or(""));
  take_time(note);
  known_epoch_ = note.get<std::int16_t>();
  while (!note.at_end()) {
    written_.push_back({note.get<std::int32_t>(), note.get<std::int32_t>(), note.get<Offset>()});
  }
}

Handled<std::optional<Offset>> ProducerHistory::check() const {
  if (written_.empty()) return std::nullopt;
  if (epoch_ < known_epoch_) {
    return Refusal{ErrorCode::InvalidProducerEpoch, "The producer has a newer epoch."};
  }
  std::int64_t expected = 0;
  if (epoch_ == known_epoch_) {
    for (const Written& it : written_) {
      if (it.first_sequence == batch_.first_sequence && it.count == batch_.count) return it.offset;
    }
    expected = (std::int64_t{written_.back().first_sequence} + written_.back().count) & INT32_MAX;
  }
  if (batch_.first_sequence == expected) return std::nullopt;
  return Refusal{
      ErrorCode::OutOfOrderSequenceNumber,
      fmt::format("The next sequence number is {}, not {}.", expected, batch_.first_sequence)};
}

Answer<void> ProducerHistory::add(Offset offset, WallTime now) {
  if (written_.empty()) forget_silent_neighbours(now);
  if (epoch_ != known_epoch_) written_.clear();
  if (written_.size() >= batches_kept) written_.erase(written_.begin());
  written_.push_back({batch_.first_sequence, batch_.count, offset});
  Buffer note;
  note.put(now.time_since_epoch().count());
  note.put(epoch_);
  for (const Written& it : written_) {
    note.put(it.first_sequence);
    note.put(it.count);
    note.put(it.offset);
  }
  return log_.set_note(note_name_, note.view());
}

// Ids are random, so each newcomer looks at a fair sample, and the silent stay a small share.
void ProducerHistory::forget_silent_neighbours(WallTime now) {
  constexpr std::size_t sample_size = 16;
  std::vector<std::string> silent;
  auto next = log_.notes().upper_bound(note_name_);
  for (std::size_t count = 0; count < sample_size; ++count, ++next) {
    if (next == log_.notes().end() || !next->first.starts_with(producer_note_prefix)) break;
    ByteReader note(next->second);
    if (take_time(note) < now - lifetime) silent.push_back(next->first);
  }
  for (const std::string& name : silent) std::ignore = log_.set_note(name, std::nullopt);
}

}  // namespace koine::kafka
