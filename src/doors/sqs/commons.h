#pragma once

#include "doors/sqs/attempts.h"
#include "wire/sqs/document.h"
#include "wire/sqs/ids.h"
#include "wire/sqs/reply.h"

namespace koine::sqs {

/// What all the connections of the door share.
class Commons {
 public:
  Commons();

  /// Rises with every call, and across restarts unless the clock is put back.
  [[nodiscard]] std::uint64_t next_sequence_number(WallTime now);
  /// What a message that came by another door at that time is given for one.
  [[nodiscard]] static std::uint64_t sequence_number_at(WallTime time, Offset offset);
  [[nodiscard]] Uuid next_uuid() { return uuid_from(salt_, ++uuid_count_); }

  Attempts attempts;
  /// Kept by `HttpDoor`.
  std::size_t strangers_size = 0;

  // For the one request that is being served. A request that stalls is read again.
  Document document;
  Reply reply;
  Buffer attributes;
  Buffer head;

 private:
  std::uint64_t salt_;
  std::uint64_t uuid_count_ = 0;
  std::uint64_t last_sequence_number_ = 0;
};

}  // namespace koine::sqs
