#include "tools/shell/text.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"

namespace koine::shell {
namespace {

constexpr std::size_t shown_value_size_max = kibibyte;

std::string in_hex(ByteView bytes) {
  std::string digits;
  for (const char byte : bytes) digits += fmt::format("{:02X}", static_cast<unsigned char>(byte));
  return digits;
}

std::string describe_value(const bmq::PropertyView& property) {
  const ByteView start = excerpt(property.bytes, shown_value_size_max);
  const std::string_view ellipsis = start.size() < property.bytes.size() ? "..." : "";
  switch (property.type) {
    case bmq::PropertyType::String: return fmt::format("\"{}\"{}", start, ellipsis);
    case bmq::PropertyType::Binary: return fmt::format("\"{}\"{}", in_hex(start), ellipsis);
    case bmq::PropertyType::Char: return in_hex(start);
    case bmq::PropertyType::Bool: return property.integer() == 0 ? "false" : "true";
    case bmq::PropertyType::Short:
    case bmq::PropertyType::Int32:
    case bmq::PropertyType::Int64: return std::to_string(property.integer());
  }
  KOINE_UNREACHABLE();
}

std::string in_units(double amount, double step, const std::array<std::string_view, 4>& units) {
  std::size_t unit = 0;
  for (; amount >= step && unit + 1 < units.size(); ++unit) amount /= step;
  return fmt::format("{:.{}f} {}", amount, unit == 0 ? 0 : 2, units[unit]);
}

}  // namespace

ByteView excerpt(ByteView bytes, std::size_t size_max) {
  constexpr std::size_t character_size_max = 4;
  const ByteView text = shortened(bytes, size_max);
  return text.size() + character_size_max > size_max ? text : bytes.substr(0, size_max);
}

std::string describe_content(ByteView payload, const bmq::Properties& properties,
                             std::size_t payload_size_max) {
  std::string text = fmt::format("'{}'", excerpt(payload, payload_size_max));
  if (properties.count() == 0) return text;
  text += ", with properties: [";
  properties.for_each([&](const bmq::PropertyView& property) {
    text += fmt::format(" {} ({}) = {}", property.name, bmq::name_of(property.type),
                        describe_value(property));
  });
  return text + " ]";
}

std::string describe_size(std::uint64_t bytes) {
  return in_units(static_cast<double>(bytes), 1024, {"B", "KB", "MB", "GB"});
}

std::string describe_duration(Duration duration) {
  return in_units(static_cast<double>(duration.count()), 1000, {"ns", "us", "ms", "s"});
}

std::string_view trimmed(std::string_view text) {
  // Web pages give no-break spaces, and some editors begin a file with a byte order mark.
  constexpr std::array<std::string_view, 6> blanks{" ", "\t", "\r", "\n", "\u00a0", "\ufeff"};
  for (std::size_t size = 0; size != text.size();) {
    size = text.size();
    for (const std::string_view blank : blanks) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (true) {
    pieces.push_back(text.substr(0, text.find(separator)));
    if (pieces.back().size() == text.size()) return pieces;
    text.remove_prefix(pieces.back().size() + 1);
  }
}

}  // namespace koine::shell
