#include "wire/bmq/properties.h"

#include <boost/container/static_vector.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <vector>

#include "base/overloaded.h"
#include "base/utf8.h"
#include "wire/bmq/event.h"

namespace koine::bmq {
namespace {

constexpr std::size_t area_header_size = 6;
constexpr std::size_t slot_size_min = 6;

bool suits(PropertyType type, std::size_t value_size) {
  switch (type) {
    case PropertyType::Bool:
    case PropertyType::Char: return value_size == 1;
    case PropertyType::Short: return value_size == 2;
    case PropertyType::Int32: return value_size == 4;
    case PropertyType::Int64: return value_size == 8;
    case PropertyType::String:
    case PropertyType::Binary: return true;
  }
  return false;
}

/// `for_each(visit)` shows each property.
void write_area(Buffer& out, std::size_t count, PropertyStyle style, auto for_each) {
  if (count == 0) return;
  const std::size_t start = out.size();
  out.put<std::uint32_t>(0);
  out.put(static_cast<std::uint16_t>(count));
  std::size_t offset = 0;
  for_each([&](const PropertyView& property) {
    const std::size_t place = style == PropertyStyle::New ? offset : property.bytes.size();
    out.put(static_cast<std::uint32_t>(static_cast<std::size_t>(property.type) << 26 | place));
    out.put(static_cast<std::uint16_t>(property.name.size()));
    offset += property.name.size() + property.bytes.size();
  });
  for_each([&](const PropertyView& property) {
    out.append(property.name);
    out.append(property.bytes);
  });
  write_padding(out, start);
  // The first byte gives both header sizes, in half-words.
  store_big_endian(out.data() + start,
                   static_cast<std::uint32_t>(0x1b00'0000 | (out.size() - start) / word_size));
}

struct TypedBytes {
  PropertyType type{};
  std::string bytes;
};

template <std::integral T>
TypedBytes typed_integer(PropertyType type, T number) {
  TypedBytes typed{type, std::string(sizeof number, '\0')};
  store_big_endian(typed.bytes.data(), number);
  return typed;
}

std::optional<TypedBytes> to_typed(const Value& value) {
  using enum PropertyType;
  using Typed = std::optional<TypedBytes>;
  return std::visit(
      Overloaded{
          [](Value::Null) -> Typed { return std::nullopt; },
          [](bool flag) -> Typed { return typed_integer<std::uint8_t>(Bool, flag ? 1 : 0); },
          [](std::int8_t number) -> Typed { return typed_integer(Char, number); },
          [](std::uint8_t number) -> Typed { return typed_integer<std::int16_t>(Short, number); },
          [](std::int16_t number) -> Typed { return typed_integer(Short, number); },
          [](std::uint16_t number) -> Typed { return typed_integer<std::int32_t>(Int32, number); },
          [](std::int32_t number) -> Typed { return typed_integer(Int32, number); },
          [](WallTime at) -> Typed { return typed_integer(Int64, at.time_since_epoch().count()); },
          [](const koine::Binary& binary) -> Typed { return TypedBytes{Binary, binary.bytes}; },
          [&value](const auto&) -> Typed {
            if (const auto number = value.as_integer()) return typed_integer(Int64, *number);
            std::optional<std::string> text = to_text(value);
            if (!text) return std::nullopt;
            return TypedBytes{is_utf8(*text) ? String : Binary, std::move(*text)};
          },
      },
      value.data);
}

}  // namespace

std::string_view name_of(PropertyType type) {
  static constexpr std::array<std::string_view, 8> names{"UNDEFINED", "BOOL",  "CHAR",   "SHORT",
                                                         "INT32",     "INT64", "STRING", "BINARY"};
  return names[static_cast<std::size_t>(type)];
}

std::int64_t PropertyView::integer() const {
  switch (bytes.size()) {
    case 1: return load_big_endian<std::int8_t>(bytes.data());
    case 2: return load_big_endian<std::int16_t>(bytes.data());
    case 4: return load_big_endian<std::int32_t>(bytes.data());
    default: return load_big_endian<std::int64_t>(bytes.data());
  }
}

Value PropertyView::value() const {
  switch (type) {
    case PropertyType::Bool: return {integer() != 0};
    case PropertyType::Char: return {static_cast<std::int8_t>(integer())};
    case PropertyType::Short: return {static_cast<std::int16_t>(integer())};
    case PropertyType::Int32: return {static_cast<std::int32_t>(integer())};
    case PropertyType::Int64: return {integer()};
    case PropertyType::String: return {std::string(bytes)};
    case PropertyType::Binary: return {Binary{std::string(bytes)}};
  }
  KOINE_UNREACHABLE();
}

std::optional<Properties> Properties::parse(ByteView input, PropertyStyle style) {
  if (input.size() < area_header_size) return std::nullopt;
  const auto first_word = load_big_endian<std::uint32_t>(input.data());
  const std::size_t header_size = (first_word >> 24 & 7) * 2;
  const std::size_t size = (first_word & 0xff'ffff) * word_size;
  Properties properties;
  properties.style_ = style;
  properties.slot_size_ = (first_word >> 27 & 7) * 2;
  properties.count_ = static_cast<std::uint8_t>(input[5]);
  properties.area_ = input.substr(0, size);
  const std::size_t data_start = header_size + properties.count_ * properties.slot_size_;
  const std::optional<ByteView> unpadded = without_padding(properties.area_);
  if (size > input.size() || !unpadded || header_size < area_header_size ||
      properties.slot_size_ < slot_size_min || data_start > unpadded->size()) {
    return std::nullopt;
  }
  properties.slots_ = unpadded->substr(header_size);
  properties.data_ = unpadded->substr(data_start);
  if (!properties.is_sound()) return std::nullopt;
  return properties;
}

Properties::Slot Properties::slot(std::size_t index) const {
  const char* const at = slots_.data() + index * slot_size_;
  const auto word = load_big_endian<std::uint32_t>(at);
  return {static_cast<PropertyType>(word >> 26 & 0x1f), word & 0x3ff'ffff,
          load_big_endian<std::uint16_t>(at + 4) & 0xfffU};
}

std::size_t Properties::end_of(std::size_t index, std::size_t start) const {
  if (style_ == PropertyStyle::Old) {
    return start + slot(index).name_size + slot(index).length_or_offset;
  }
  return index + 1 < count_ ? slot(index + 1).length_or_offset : data_.size();
}

bool Properties::is_sound() const {
  if (count_ > 0 && style_ == PropertyStyle::New && slot(0).length_or_offset != 0) return false;
  std::size_t start = 0;
  for (std::size_t index = 0; index < count_; ++index) {
    const Slot header = slot(index);
    const std::size_t end = end_of(index, start);
    if (header.name_size == 0 || start + header.name_size > end || end > data_.size() ||
        !suits(header.type, end - start - header.name_size)) {
      return false;
    }
    start = end;
  }
  return true;
}

PropertyView Properties::take(std::size_t index, std::size_t& start) const {
  const Slot header = slot(index);
  const ByteView both = data_.substr(start, end_of(index, start) - start);
  start += both.size();
  return {both.substr(0, header.name_size), header.type, both.substr(header.name_size)};
}

std::optional<PropertyView> Properties::find(std::string_view name) const {
  for (std::size_t index = 0, start = 0; index < count_; ++index) {
    if (const PropertyView property = take(index, start); property.name == name) return property;
  }
  return std::nullopt;
}

bool Properties::repeats_a_name() const {
  boost::container::static_vector<std::string_view, property_count_max> names;
  for_each([&](const PropertyView& property) { names.push_back(property.name); });
  std::sort(names.data(), names.data() + names.size());
  return std::ranges::adjacent_find(names) != names.end();
}

Table Properties::to_table() const {
  Table table;
  table.reserve(count_);
  for_each([&](const PropertyView& property) {
    table.push_back({std::string(property.name), property.value()});
  });
  return table;
}

void Properties::write(Buffer& out, PropertyStyle style) const {
  if (count_ > 0 && style == style_) {
    out.append(area_);
  } else {
    write_area(out, count_, style, [this](auto visit) { for_each(visit); });
  }
}

bool is_property_name(std::string_view name) {
  return !name.empty() && name.size() <= property_name_size_max &&
         std::isalnum(static_cast<unsigned char>(name.front())) != 0 && is_utf8(name);
}

void write_properties(Buffer& out, const Table& table, PropertyStyle style) {
  std::vector<std::string_view> names;
  std::vector<TypedBytes> values;
  std::size_t room = properties_size_max - area_header_size - word_size;
  for (const auto& [name, value] : table) {
    if (names.size() == property_count_max) break;
    if (!is_property_name(name) || std::ranges::find(names, name) != names.end()) continue;
    std::optional<TypedBytes> typed = to_typed(value);
    if (!typed) continue;
    const std::size_t size = slot_size_min + name.size() + typed->bytes.size();
    if (size > room) continue;
    room -= size;
    names.emplace_back(name);
    values.push_back(std::move(*typed));
  }
  write_area(out, names.size(), style, [&](auto visit) {
    for (std::size_t index = 0; index < names.size(); ++index) {
      visit(PropertyView{names[index], values[index].type, values[index].bytes});
    }
  });
}

}  // namespace koine::bmq
