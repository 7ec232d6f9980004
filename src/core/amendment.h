#pragma once

#include <string>

#include "base/bytes.h"
#include "message/value.h"

namespace koine {

/// What one group has added to a message that it has not settled.
struct Amendment {
  /// For `decode_amended_headers`. They replace the message's own of the same names.
  std::string headers;
  /// Once it is doomed: the queue of its `LastResort`, if it needs one.
  std::string dead_letter_queue;
};

[[nodiscard]] std::string encode_amended_headers(const Table& headers);
/// Empty bytes give none.
[[nodiscard]] Table decode_amended_headers(ByteView bytes);

}  // namespace koine
