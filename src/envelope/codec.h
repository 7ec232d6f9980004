#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/result.h"
#include "koine/envelope.h"

namespace koine::envelope {

using sdk::DeadLetter;
using sdk::Envelope;
using sdk::Extra;
using sdk::Extras;
using sdk::Headers;

inline constexpr std::int64_t supported_version = 1;
inline constexpr std::string_view our_language = "cpp";

/// Without the six ASCII characters that the contract calls blank. No other space is one.
[[nodiscard]] std::string_view trimmed(std::string_view text);
[[nodiscard]] inline bool is_blank(std::string_view text) { return trimmed(text).empty(); }

/// Why a body is no envelope.
struct Poison {
  std::string cause;
  /// Its only fault is that it names no URN.
  bool is_nameless = false;
};

/// What decoding has learnt beside the envelope.
struct Remarks {
  /// The JSON pointers of the keys that were dropped and deserve a warning.
  std::vector<std::string_view> dropped;
  /// Version 1, with `data`, `attempts` and a trace id all there.
  bool is_complete = false;
};

struct Decoded : Remarks {
  Envelope envelope;
};

enum class Extent : std::uint8_t {
  Whole,
  /// Checks `data` and the extras but keeps neither, and so costs no more than reading the body.
  Outline,
};

/// `body` may hold any bytes at all. The version is not judged here.
[[nodiscard]] Result<Decoded, Poison> decode(ByteView body, Extent extent = Extent::Whole);

/// The same, without the cost of moving the envelope. Requires: both are as new.
[[nodiscard]] std::optional<Poison> decode_into(Envelope& envelope, Remarks& remarks, ByteView body,
                                                Extent extent = Extent::Whole);

/// Fails on what `decode` would refuse or drop.
[[nodiscard]] Result<std::string> encode(const Envelope& envelope);

/// The value of `dead_letter`.
[[nodiscard]] Result<std::string> encode(const DeadLetter& dead_letter);

}  // namespace koine::envelope
