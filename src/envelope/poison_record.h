#pragma once

#include "envelope/codec.h"

namespace koine::envelope {

/// What goes on a dead-letter queue for a body that is no envelope. A JSON object keeps its bytes
/// and gains `dead_letter`; anything else is wrapped as `raw`, in base64 if it is not UTF-8.
[[nodiscard]] Result<std::string> poison_record(ByteView body, const DeadLetter& dead_letter);

}  // namespace koine::envelope
