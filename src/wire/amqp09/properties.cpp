#include "wire/amqp09/properties.h"

#include <boost/pfr/core.hpp>

namespace koine::amqp09 {
namespace {

constexpr std::uint16_t first_flag = 0x8000;
/// No property has these bits; the lowest would announce another word of flags.
constexpr std::uint16_t unused_flags = 0x0003;

}  // namespace

std::optional<Properties> parse_properties(ByteView bytes) {
  ByteReader reader(bytes);
  const auto flags = reader.get<std::uint16_t>();
  std::optional<Properties> properties(std::in_place);
  boost::pfr::for_each_field(*properties, [&](auto& property, std::size_t index) {
    if ((flags & (first_flag >> index)) != 0) read_field(reader, property.emplace());
  });
  if (!reader.ok() || !reader.at_end() || (flags & unused_flags) != 0) properties.reset();
  return properties;
}

ByteView peek_headers(ByteView bytes) {
  ByteReader reader(bytes);
  const auto flags = reader.get<std::uint16_t>();
  // Only the content's type and encoding come before the headers.
  if ((flags & (first_flag >> 2)) == 0) return {};
  if ((flags & first_flag) != 0) reader.take(reader.get<std::uint8_t>());
  if ((flags & (first_flag >> 1)) != 0) reader.take(reader.get<std::uint8_t>());
  return reader.take(reader.get<std::uint32_t>());
}

void write_properties(Buffer& out, const Properties& properties) {
  std::uint16_t flags = 0;
  boost::pfr::for_each_field(properties, [&](const auto& property, std::size_t index) {
    if (property) flags |= static_cast<std::uint16_t>(first_flag >> index);
  });
  out.put(flags);
  boost::pfr::for_each_field(properties, [&](const auto& property) {
    if (property) write_field(out, *property);
  });
}

}  // namespace koine::amqp09
