#pragma once

#include "base/buffer.h"
#include "base/byte_reader.h"
#include "message/message.h"
#include "wire/stomp/frame.h"

namespace koine::stomp {

// The head of `Format::Stomp`, which is stored and so never changes: a byte of flags, of which bit
// 0 says that the SEND had no `content-length`; then each header's name and value, unescaped, each
// behind its length as a varint.

/// Appends the head of a SEND: its headers in order, less those that only steer the frame.
/// `reply_to`, unless it is empty, replaces the value of that header.
void write_stored_head(Buffer& out, const Frame& send, std::string_view reply_to = {});

/// Reads a stored head, which may hold any bytes at all.
class StoredHeadReader {
 public:
  explicit StoredHeadReader(ByteView head);

  [[nodiscard]] BodyKind body_kind() const { return body_kind_; }
  /// Nothing at the end, or where the head is damaged.
  [[nodiscard]] std::optional<Header> next();
  [[nodiscard]] bool ok() const { return reader_.ok(); }

 private:
  ByteReader reader_;
  BodyKind body_kind_;
};

}  // namespace koine::stomp
