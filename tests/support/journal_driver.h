#pragma once

#include <gtest/gtest.h>

#include "journal/journal.h"
#include "support/manual_worker.h"

namespace koine::test {

using Records = std::vector<std::string>;

/// Owns a journal of any kind, and finishes each call before it returns.
struct JournalDriver {
  /// Claims it. Gives the failure, or nothing.
  std::string take(std::unique_ptr<Journal> opened) {
    replayed.clear();
    journal = std::move(opened);
    const auto claimed = journal->claim(collector());
    if (!claimed) return claimed.error().message;
    claim = *claimed;
    run();
    return "";
  }

  /// Keeps in `replayed` what is not empty.
  Journal::Replay collector() {
    return [this](ByteView records) -> Result<void> {
      if (!records.empty()) replayed.emplace_back(records);
      return {};
    };
  }

  void close() {
    worker.abandon();
    journal.reset();
  }

  void run() {
    while (worker.step()) continue;
  }

  Journal::Outcome try_append(std::string_view records, std::string_view payloads = "") {
    Batch batch;
    batch.records.append(records);
    batch.payloads.append(payloads);
    while (journal->reserve(batch.size(), Journal::Purpose::Messages) == Journal::Room::Coming) {
      run();
    }
    Journal::Outcome outcome{Journal::Outcome::Kind::Unknown, "it never ended"};
    claim.head = journal->append(claim.epoch, claim.head, batch,
                                 [&](Journal::Outcome given) { outcome = std::move(given); });
    run();
    return outcome;
  }

  Extent append(std::string_view records, std::string_view payloads = "") {
    const Position at = claim.head;
    const Journal::Outcome outcome = try_append(records, payloads);
    EXPECT_EQ(outcome.kind, Journal::Outcome::Kind::Durable) << outcome.reason;
    return {at, static_cast<std::uint32_t>(payloads.size())};
  }

  bool checkpoint_at(Position at, const Records& parts) {
    CheckpointPieces pieces;
    for (const std::string& part : parts) pieces.push_back(std::make_shared<std::string>(part));
    bool is_stored = false;
    journal->store_checkpoint(at, pieces,
                              [&](const Result<void>& stored) { is_stored = bool(stored); });
    run();
    return is_stored;
  }

  bool checkpoint(const std::string& records) { return checkpoint_at(claim.head, {records}); }

  void release(SegmentId segment) {
    journal->release(segment);
    run();
  }

  /// Gives the bytes, or the failure.
  [[nodiscard]] std::string read(std::vector<Extent> extents) const {
    Read read{.extents = std::move(extents)};
    journal->read_now(read);
    return read.failure ? read.failure->message : std::string(read.bytes.view());
  }

  ManualWorker worker;
  std::unique_ptr<Journal> journal;
  Journal::Claim claim;
  Records replayed;
};

}  // namespace koine::test
