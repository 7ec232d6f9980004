#include "tools/bench/payload.h"

#include <algorithm>
#include <array>
#include <random>

#include "base/base64.h"
#include "base/check.h"

namespace koine::bench {

Payload::Payload(std::size_t size, bool is_text) : body_(size, '\0'), is_text_(is_text) {
  KOINE_CHECK(size >= (is_text ? Stamp::text_size : Stamp::size));
  // Noise shows a shifted or zeroed block. A later run must be able to make the same noise.
  std::minstd_rand noise(static_cast<std::uint32_t>(size));
  std::generate(body_.begin() + Stamp::size, body_.end(),
                [&] { return static_cast<char>(noise() >> 8); });
  if (is_text) body_ = encode_base64(body_).substr(0, size);
}

void Payload::write_text_stamp(char* body, const Stamp& stamp) {
  std::array<char, Stamp::size> bytes{};
  write_binary_stamp(bytes.data(), stamp);
  encode_base64({bytes.data(), bytes.size()}).copy(body, Stamp::text_size);
}

std::optional<Stamp> Payload::read_text_stamp(ByteView body) {
  const std::optional<std::string> bytes = decode_base64(body.substr(0, Stamp::text_size));
  return bytes && bytes->size() == Stamp::size ? read_binary_stamp(*bytes) : std::nullopt;
}

}  // namespace koine::bench
