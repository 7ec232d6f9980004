#pragma once

#include <optional>

#include "base/buffer.h"
#include "base/digest.h"
#include "base/time.h"
#include "wire/sqs/ids.h"

namespace koine::sqs {

/// All of a message but its body. Its views are borrowed. docs/disk-format.md has the bytes.
struct StoredHead {
  Uuid id{};
  /// Of the body as SQS clients see it.
  Md5Digest body_md5{};
  std::uint64_t sequence_number = 0;
  WallTime sent_at;
  std::string_view sender;
  /// These three may be empty.
  std::string_view group_id;
  std::string_view deduplication_id;
  std::string_view trace_header;
  /// Packed.
  ByteView attributes;
};

void write_stored_head(Buffer& out, const StoredHead& head);
[[nodiscard]] std::optional<StoredHead> parse_stored_head(ByteView bytes);

}  // namespace koine::sqs
