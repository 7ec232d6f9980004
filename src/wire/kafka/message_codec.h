#pragma once

#include "message/codec.h"
#include "wire/kafka/record.h"

namespace koine::kafka {

[[nodiscard]] const Codec& codec();

/// All of a record but its value, which is the body. docs/disk-format.md has the layout.
void write_stored_head(Buffer& out, const Record& record);
/// Does not look inside the headers.
[[nodiscard]] std::optional<Record> parse_stored(ByteView head, ByteView body);
/// The same in place: a copy of what has just been written field by field stalls the processor.
[[nodiscard]] bool parse_stored(ByteView head, ByteView body, Record& record);
[[nodiscard]] bool is_sound_head(ByteView head);

/// Replaces `out` with a message's headers and properties, as a record's headers.
void pack_headers_of(Buffer& out, const Message& message);

}  // namespace koine::kafka
