#pragma once

#include <optional>

#include "envelope/codec.h"
#include "message/message.h"

namespace koine::envelope {

// The envelope in a message as the broker stores it, which may be inside a header frame.

[[nodiscard]] Result<Decoded, Poison> decode_stored(const RawMessage& raw, Extent extent);

/// Without its `data`. Nothing for a body that is no envelope, which costs next to nothing.
[[nodiscard]] std::optional<Envelope> outline_of(const RawMessage& raw);

/// Whether it is an envelope, of a protocol whose workers publish on another connection than they
/// receive on.
[[nodiscard]] bool is_job_of_two_connections(const RawMessage& raw);

}  // namespace koine::envelope
