#include "wire/websocket/frames.h"

#include <wslay/wslay.h>

#include "base/base64.h"
#include "base/digest.h"
#include "base/text.h"
#include "base/utf8.h"

namespace koine::websocket {
namespace {

constexpr std::size_t short_size_max = 125;

void insert_frame_head(Buffer& out, std::size_t start, std::uint8_t opcode) {
  constexpr std::uint8_t final_bit = 0x80;
  const std::size_t size = out.size() - start;
  std::array<char, 10> head{static_cast<char>(final_bit | opcode), static_cast<char>(size)};
  std::size_t head_size = 2;
  if (size > UINT16_MAX) {
    head[1] = 127;
    store_big_endian<std::uint64_t>(&head[2], size);
    head_size += 8;
  } else if (size > short_size_max) {
    head[1] = 126;
    store_big_endian(&head[2], static_cast<std::uint16_t>(size));
    head_size += 2;
  }
  out.insert(start, {head.data(), head_size});
}

}  // namespace

std::string accept_key_for(std::string_view key) {
  return encode_base64(view_of(sha1(std::string(key) + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11")));
}

void wrap_message(Buffer& out, std::size_t start) {
  insert_frame_head(out, start,
                    is_utf8(out.view().substr(start)) ? WSLAY_TEXT_FRAME : WSLAY_BINARY_FRAME);
}

void write_pong(Buffer& out, ByteView ping) {
  const std::size_t start = out.size();
  out.append(ping);
  insert_frame_head(out, start, WSLAY_PONG);
}

void write_close(Buffer& out, CloseCode code, std::string_view reason) {
  const std::size_t start = out.size();
  out.put(static_cast<std::uint16_t>(code));
  if (is_utf8(reason)) out.append(shortened(reason, short_size_max - 2));
  insert_frame_head(out, start, WSLAY_CONNECTION_CLOSE);
}

}  // namespace koine::websocket
