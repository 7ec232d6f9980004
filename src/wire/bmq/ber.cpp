#include "wire/bmq/ber.h"

#include <array>

#include "base/byte_reader.h"
#include "wire/bmq/control_codec.h"

namespace koine::bmq::ber {
namespace {

constexpr ByteView end_of_content{"\0\0", 2};
constexpr std::uint8_t indefinite_length = 0x80;

std::uint32_t take_tag_number(ByteReader& reader, std::uint8_t identifier) {
  if ((identifier & 0x1f) != 0x1f) return identifier & 0x1fU;
  std::uint32_t number = 0;
  for (int count = 0; count < 4; ++count) {
    const auto byte = reader.get<std::uint8_t>();
    number = number << 7 | (byte & 0x7fU);
    if (byte < 0x80) return number;
  }
  reader.fail();
  return 0;
}

std::size_t take_length(ByteReader& reader, std::uint8_t first) {
  if (first < 0x80) return first;
  if (first > 0x84) reader.fail();
  std::size_t length = 0;
  for (const char byte : reader.take(first & 0x7fU)) {
    length = length << 8 | static_cast<std::uint8_t>(byte);
  }
  return length;
}

Element take_nested(ByteReader& reader, int depth) {
  const auto identifier = reader.get<std::uint8_t>();
  Element element{.number = take_tag_number(reader, identifier),
                  .is_field = identifier >> 6 == 2,
                  .is_constructed = (identifier & 0x20) != 0};
  const auto first = reader.get<std::uint8_t>();
  if (first != indefinite_length) {
    element.content = reader.take(take_length(reader, first));
    return element;
  }
  if (!element.is_constructed || depth >= control_depth_max) reader.fail();
  const ByteView start = reader.rest();
  while (reader.ok() && !reader.rest().starts_with(end_of_content)) take_nested(reader, depth + 1);
  element.content = start.substr(0, start.size() - reader.rest().size());
  reader.take(end_of_content.size());
  return element;
}

}  // namespace

std::optional<Element> take_element(ByteView& input) {
  ByteReader reader(input);
  const Element element = take_nested(reader, 0);
  if (!reader.ok()) return std::nullopt;
  input = reader.rest();
  return element;
}

std::optional<std::int64_t> read_integer(const Element& element) {
  const ByteView bytes = element.content;
  if (element.is_constructed || bytes.empty() || bytes.size() > 8) return std::nullopt;
  std::int64_t value = (bytes.front() & 0x80) != 0 ? -1 : 0;
  for (const char byte : bytes) value = value << 8 | static_cast<std::uint8_t>(byte);
  return value;
}

void write_primitive(Buffer& out, std::uint32_t number, ByteView content) {
  out.put(static_cast<std::uint8_t>(0x80 | number));
  int length_size = 1;
  while (content.size() >> (8 * length_size) != 0) ++length_size;
  if (content.size() >= 0x80) out.put(static_cast<std::uint8_t>(0x80 | length_size));
  while (length_size-- > 0) out.put(static_cast<std::uint8_t>(content.size() >> (8 * length_size)));
  out.append(content);
}

void write_integer(Buffer& out, std::uint32_t number, std::int64_t value) {
  std::array<char, sizeof value> bytes{};
  store_big_endian(bytes.data(), value);
  std::size_t size = 1;
  while (size < bytes.size() && value >> (8 * size - 1) != value >> 63) ++size;
  write_primitive(out, number, {bytes.data() + bytes.size() - size, size});
}

}  // namespace koine::bmq::ber
