#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

#include "base/buffer.h"

namespace koine::bmq {

inline constexpr std::uint16_t default_port = 30114;
inline constexpr std::size_t word_size = 4;
inline constexpr std::size_t event_header_size = 8;
inline constexpr std::size_t event_size_max = 512 * mebibyte;

inline constexpr ByteView heartbeat_request{"\0\0\0\x08\x4b\x02\0\0", 8};
inline constexpr ByteView heartbeat_response{"\0\0\0\x08\x4c\x02\0\0", 8};

/// A peer may send other numbers.
enum class EventType : std::uint8_t {
  Control = 1,
  Put = 2,
  Confirm = 3,
  Push = 4,
  Ack = 5,
  HeartbeatRequest = 11,
  HeartbeatResponse = 12,
};

/// Of a control event.
enum class Encoding : std::uint8_t { Ber, Json };

struct EventHeader {
  EventType type{};
  Encoding encoding{};
  std::size_t header_size = 0;
  /// With the header.
  std::size_t size = 0;
};

struct Event : EventHeader {
  /// Points into the parsed input.
  ByteView body;
};

struct NeedMore {};

struct Malformed {
  /// Static text.
  std::string_view reason;
};

/// For a reader that takes a long event a piece at a time. `input` may hold any bytes at all, and
/// on success holds the whole header.
[[nodiscard]] std::variant<NeedMore, EventHeader, Malformed> parse_event_header(ByteView input);
/// An oversized event is refused from its header alone.
[[nodiscard]] std::variant<NeedMore, Event, Malformed> parse_event(
    ByteView input, std::size_t size_max = event_size_max);

/// Appends an event whose body is whatever `write_body()` appends to `out`.
template <typename WriteBody>
void write_event(Buffer& out, EventType type, WriteBody write_body,
                 Encoding encoding = Encoding::Ber) {
  const std::size_t start = out.size();
  char* const header = out.extend(event_header_size);
  header[4] = static_cast<char>(0x40 | static_cast<int>(type));
  header[5] = event_header_size / word_size;
  header[6] = static_cast<char>(static_cast<int>(encoding) << 5);
  header[7] = 0;
  write_body();
  store_big_endian(out.data() + start, static_cast<std::uint32_t>(out.size() - start));
}

/// Ends what was written from `start` with one to four bytes, each of which holds their number.
void write_padding(Buffer& out, std::size_t start);
[[nodiscard]] std::optional<ByteView> without_padding(ByteView padded);

}  // namespace koine::bmq
