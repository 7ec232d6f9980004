#pragma once

#include <string>

#include "core/keys/change.h"
#include "doors/redis/refusal.h"

namespace koine::redis {

inline constexpr keys::StreamId highest_stream_id{UINT64_MAX, UINT64_MAX};

/// `time-sequence`, or only the time, which then has `missing_sequence`.
[[nodiscard]] Parsed<keys::StreamId> stream_id_argument(ByteView word,
                                                        std::uint64_t missing_sequence = 0);
[[nodiscard]] std::string to_text(keys::StreamId id);

/// Nothing past either end of all ids.
[[nodiscard]] std::optional<keys::StreamId> id_after(keys::StreamId id);
[[nodiscard]] std::optional<keys::StreamId> id_before(keys::StreamId id);

}  // namespace koine::redis
