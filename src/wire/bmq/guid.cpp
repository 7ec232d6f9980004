#include "wire/bmq/guid.h"

#include <fmt/core.h>

#include <charconv>

namespace koine::bmq {
namespace {

Guid join_halves(std::uint64_t high, std::uint64_t low) {
  Guid guid{};
  store_big_endian(guid.data(), high);
  store_big_endian(guid.data() + 8, low);
  return guid;
}

std::optional<std::uint64_t> parse_half(std::string_view hex) {
  std::uint64_t half = 0;
  const char* const last = hex.data() + hex.size();
  if (std::from_chars(hex.data(), last, half, 16).ptr != last) return std::nullopt;
  return half;
}

}  // namespace

std::string to_hex(const Guid& guid) {
  return fmt::format("{:016X}{:016X}", load_big_endian<std::uint64_t>(guid.data()),
                     load_big_endian<std::uint64_t>(guid.data() + 8));
}

std::optional<Guid> parse_guid(std::string_view hex) {
  if (hex.size() != 2 * guid_size) return std::nullopt;
  const std::optional<std::uint64_t> high = parse_half(hex.substr(0, guid_size));
  const std::optional<std::uint64_t> low = parse_half(hex.substr(guid_size));
  if (!high || !low) return std::nullopt;
  return join_halves(*high, *low);
}

Guid GuidGenerator::next(Duration elapsed) {
  // 2 bits of version, 22 of counter, 56 of time and 48 of client.
  const std::uint64_t counter = counter_++ & 0x3f'ffffU;
  const std::uint64_t time = static_cast<std::uint64_t>(elapsed.count()) & 0xff'ffff'ffff'ffff;
  return join_halves(std::uint64_t{1} << 62 | counter << 40 | time >> 16, time << 48 | client_id_);
}

std::string GuidGenerator::client_id() const { return fmt::format("{:012X}", client_id_); }

Guid derive_guid(std::uint64_t sequence, std::uint64_t offset) {
  return join_halves(std::uint64_t{2} << 62 | (sequence & 0x3fff'ffff'ffff'ffff), offset);
}

}  // namespace koine::bmq
