#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "base/bytes.h"

namespace koine::stomp {

inline constexpr ByteView heart_beat = "\n";

enum class Command : std::uint8_t {
  Connect,
  Stomp,
  Send,
  Subscribe,
  Unsubscribe,
  Ack,
  Nack,
  Begin,
  Commit,
  Abort,
  Disconnect,
  // A server sends these, and a client the others.
  Connected,
  Message,
  Receipt,
  Error,
};

/// With its escapes undone.
struct Header {
  std::string_view name;
  std::string_view value;
  bool operator==(const Header&) const = default;
};

[[nodiscard]] inline std::string_view trimmed(std::string_view text) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\r'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

struct Frame {
  Command command{};
  /// As they were sent, repeats included.
  std::span<const Header> headers;
  ByteView body;
  /// How much input the frame took.
  std::size_t size = 0;
  /// The 1.0 specification writes `ack: client`, and some of its clients do too.
  bool may_be_padded = false;

  /// The first header of that name, which is the one that counts.
  [[nodiscard]] std::optional<std::string_view> find(std::string_view name) const {
    for (const Header& header : headers) {
      if (header.name == name) return may_be_padded ? trimmed(header.value) : header.value;
    }
    return std::nullopt;
  }
};

}  // namespace koine::stomp
