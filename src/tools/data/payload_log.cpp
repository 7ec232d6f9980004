#include "tools/data/payload_log.h"

namespace koine::data {

Result<Entry> PayloadLog::add(const StoredMessage& message) {
  if (batch_.size() >= 4 * mebibyte) {
    KOINE_TRY(append(batch_));
    batch_.payloads.clear();
  }
  const std::size_t before = batch_.payloads.size();
  const Position position = head() + before;
  write_stored(batch_.payloads, message, position);
  return Entry{position, static_cast<std::uint32_t>(batch_.payloads.size() - before),
               static_cast<std::uint32_t>(message.raw.body.size())};
}

Result<void> PayloadLog::seal(Epoch epoch, const CheckpointPieces& checkpoint) {
  KOINE_TRY(append(batch_));
  return store_checkpoint(epoch, checkpoint);
}

}  // namespace koine::data
