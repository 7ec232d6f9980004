#pragma once

#include <string>

#include "base/buffer.h"
#include "message/codec.h"

namespace koine::admin::api {

/// A dead letter as it is to arrive again. A BabelQueue envelope loses its `dead_letter` and its
/// attempts, for which it is written anew. Any other message keeps its bytes.
class Revival {
 public:
  /// `keeps_block` is for an envelope that was a dead letter before the broker made it one.
  /// A failure follows "because".
  Result<void> make(const Codecs& codecs, const RawMessage& dead, bool keeps_block, bool bypass);

  /// Borrows from this, or from the dead letter.
  [[nodiscard]] const RawMessage& message() const { return message_; }
  /// To be shown beside its own.
  [[nodiscard]] const Table& headers() const { return headers_; }

 private:
  RawMessage message_;
  Table headers_;
  Buffer head_;
  std::string body_;
};

}  // namespace koine::admin::api
