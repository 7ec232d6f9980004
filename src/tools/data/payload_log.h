#pragma once

#include "core/index_page.h"
#include "core/stored_message.h"
#include "journal/journal.h"

namespace koine::data {

/// Fills a new store with messages, and then seals it with the checkpoint that gives them meaning.
class PayloadLog {
 public:
  virtual ~PayloadLog() = default;

  Result<Entry> add(const StoredMessage& message);
  /// All is durable when it returns.
  Result<void> seal(Epoch epoch, const CheckpointPieces& checkpoint);
  [[nodiscard]] virtual std::size_t segment_size() const = 0;

 private:
  /// Where the next batch goes.
  [[nodiscard]] virtual Position head() const = 0;
  virtual Result<void> append(const Batch& batch) = 0;
  virtual Result<void> store_checkpoint(Epoch epoch, const CheckpointPieces& checkpoint) = 0;

  Batch batch_;
};

}  // namespace koine::data
