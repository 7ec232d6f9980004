#pragma once

#include <optional>

#include "envelope/codec.h"

// A Redis list has no headers, so an envelope that has some is stored inside a frame:
// `{"__bq_frame":1,"headers":{...},"body":"..."}`.

namespace koine::envelope {

/// Any more are left out.
inline constexpr std::size_t frame_header_count_max = 4096;

struct HeaderFrame {
  Headers headers;
  std::string body;
};

/// The bare body if there is no header, or if a frame cannot hold it because it is not UTF-8.
[[nodiscard]] std::string framed(ByteView body, const Headers& headers);

/// Nothing if `element` is a bare body.
[[nodiscard]] std::optional<HeaderFrame> unframed(ByteView element);

}  // namespace koine::envelope
