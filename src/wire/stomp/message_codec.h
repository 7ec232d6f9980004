#pragma once

#include "message/codec.h"
#include "wire/stomp/writer.h"

namespace koine::stomp {

/// Reads `Format::Stomp`. A header whose value does not suit its property stays a header.
[[nodiscard]] const Codec& codec();

// These finish a MESSAGE frame with the sender's headers and the body. They leave out any header
// that could pass for one of the broker's own.

/// `added` replace the sender's headers of the same names.
/// Requires: `message` has `Format::Stomp`.
void finish_message(FrameWriter& frame, const RawMessage& message, const Table& added = {},
                    bool drops_time_to_live = false);
void finish_message(FrameWriter& frame, const Message& message);

}  // namespace koine::stomp
