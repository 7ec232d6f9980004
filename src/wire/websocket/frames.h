#pragma once

#include <string>

#include "base/buffer.h"

// What a server writes.

namespace koine::websocket {

enum class CloseCode : std::uint16_t {
  Normal = 1000,
  GoingAway = 1001,
  ProtocolError = 1002,
  BadText = 1007,
  TooLarge = 1009,
};

/// The answer to a Sec-WebSocket-Key.
[[nodiscard]] std::string accept_key_for(std::string_view key);

/// Makes one message of the bytes from `start` on: text if they are UTF-8, else binary.
void wrap_message(Buffer& out, std::size_t start);
void write_pong(Buffer& out, ByteView ping);
/// A long reason is cut.
void write_close(Buffer& out, CloseCode code, std::string_view reason = {});

}  // namespace koine::websocket
