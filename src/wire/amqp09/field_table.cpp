#include "wire/amqp09/field_table.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/buffer.h"
#include "base/byte_reader.h"
#include "base/overloaded.h"
#include "wire/amqp09/timestamp.h"

namespace koine::amqp09 {
namespace {

ByteView get_long(ByteReader& reader) { return reader.take(reader.get<std::uint32_t>()); }
ByteView get_short(ByteReader& reader) { return reader.take(reader.get<std::uint8_t>()); }

bool are_valid_items(ByteView items, bool named, int depth);

void skip_value(ByteReader& reader, int depth) {
  switch (const auto type = reader.get<char>()) {
    case 'V': break;
    case 't':
    case 'b':
    case 'B': reader.take(1); break;
    case 's':
    case 'u': reader.take(2); break;
    case 'I':
    case 'i':
    case 'f': reader.take(4); break;
    case 'D': reader.take(5); break;
    case 'l':
    case 'L':
    case 'd':
    case 'T': reader.take(8); break;
    case 'S':
    case 'x': get_long(reader); break;
    case 'A':
    case 'F':
      if (!are_valid_items(get_long(reader), type == 'F', depth + 1)) reader.fail();
      break;
    default: reader.fail();
  }
}

bool are_valid_items(ByteView items, bool named, int depth) {
  if (depth > value_depth_max) return false;
  ByteReader reader(items);
  while (!reader.at_end()) {
    if (named) get_short(reader);
    skip_value(reader, depth);
  }
  return reader.ok();
}

Table get_table(ByteView fields);
Array get_array(ByteView values);

/// Requires: the bytes were validated.
Value get_value(ByteReader& reader) {
  switch (reader.get<char>()) {
    case 't': return {reader.get<std::uint8_t>() != 0};
    case 'b': return {reader.get<std::int8_t>()};
    case 'B': return {reader.get<std::uint8_t>()};
    case 's': return {reader.get<std::int16_t>()};
    case 'u': return {reader.get<std::uint16_t>()};
    case 'I': return {reader.get<std::int32_t>()};
    case 'i': return {reader.get<std::uint32_t>()};
    case 'l':
    case 'L': return {reader.get<std::int64_t>()};
    case 'f': return {std::bit_cast<float>(reader.get<std::uint32_t>())};
    case 'd': return {std::bit_cast<double>(reader.get<std::uint64_t>())};
    case 'D': return {Decimal{reader.get<std::uint8_t>(), reader.get<std::int32_t>()}};
    case 'T': return {from_timestamp(reader.get<std::uint64_t>())};
    case 'S': return {std::string(get_long(reader))};
    case 'x': return {Binary{std::string(get_long(reader))}};
    case 'A': return {get_array(get_long(reader))};
    case 'F': return {get_table(get_long(reader))};
    default: return {};
  }
}

Array get_array(ByteView values) {
  Array array;
  for (ByteReader reader(values); !reader.at_end();) array.push_back(get_value(reader));
  return array;
}

Table get_table(ByteView fields) {
  Table table;
  for (ByteReader reader(fields); !reader.at_end();) {
    table.push_back({std::string(get_short(reader)), get_value(reader)});
  }
  return table;
}

template <std::integral T>
Property get_integer(ByteReader& reader) {
  return {std::int64_t{reader.get<T>()}};
}

Property get_property(ByteReader& reader) {
  switch (reader.get<char>()) {
    case 'V': return {};
    case 't': return {reader.get<std::uint8_t>() != 0};
    case 'b': return get_integer<std::int8_t>(reader);
    case 'B': return get_integer<std::uint8_t>(reader);
    case 's': return get_integer<std::int16_t>(reader);
    case 'u': return get_integer<std::uint16_t>(reader);
    case 'I': return get_integer<std::int32_t>(reader);
    case 'i': return get_integer<std::uint32_t>(reader);
    case 'l':
    case 'L': return get_integer<std::int64_t>(reader);
    case 'f': return {double{std::bit_cast<float>(reader.get<std::uint32_t>())}};
    case 'd': return {std::bit_cast<double>(reader.get<std::uint64_t>())};
    case 'D': {
      const double divisor = std::pow(10.0, reader.get<std::uint8_t>());
      return {reader.get<std::int32_t>() / divisor};
    }
    case 'T': return {from_timestamp(reader.get<std::uint64_t>()).time_since_epoch().count()};
    case 'S': return {get_long(reader)};
    case 'x':
    case 'A':
    case 'F': get_long(reader); return {Property::Opaque{}};
    default: reader.fail(); return {};
  }
}

template <typename WriteItems>
void put_long(Buffer& out, char type, WriteItems write_items) {
  out.put(type);
  out.extend(4);
  const std::size_t start = out.size();
  write_items();
  store_big_endian(out.data() + start - 4, static_cast<std::uint32_t>(out.size() - start));
}

void put_fields(Buffer& out, const Table& table);

void put_value(Buffer& out, const Value& value) {
  const auto put = [&out](char type, auto... numbers) {
    out.put(type);
    (out.put(numbers), ...);
  };
  std::visit(
      Overloaded{
          [&](Value::Null) { put('V'); },
          [&](bool flag) { put('t', static_cast<std::uint8_t>(flag)); },
          [&](std::int8_t number) { put('b', number); },
          [&](std::uint8_t number) { put('B', number); },
          [&](std::int16_t number) { put('s', number); },
          [&](std::uint16_t number) { put('u', number); },
          [&](std::int32_t number) { put('I', number); },
          [&](std::uint32_t number) { put('i', number); },
          [&](std::int64_t number) { put('l', number); },
          [&](std::uint64_t number) {
            if (number <= INT64_MAX) {
              put('l', number);
            } else {
              put_long(out, 'S', [&] { out.append(std::to_string(number)); });
            }
          },
          [&](float number) { put('f', std::bit_cast<std::uint32_t>(number)); },
          [&](double number) { put('d', std::bit_cast<std::uint64_t>(number)); },
          [&](Decimal decimal) { put('D', decimal.scale, decimal.unscaled); },
          [&](WallTime time) { put('T', to_timestamp(time)); },
          [&](const std::string& text) { put_long(out, 'S', [&] { out.append(text); }); },
          [&](const Binary& binary) { put_long(out, 'x', [&] { out.append(binary.bytes); }); },
          [&](const Array& array) {
            put_long(out, 'A', [&] {
              for (const Value& item : array) put_value(out, item);
            });
          },
          [&](const Table& table) { put_long(out, 'F', [&] { put_fields(out, table); }); },
      },
      value.data);
}

void put_fields(Buffer& out, const Table& table) {
  for (const Field& field : table) {
    if (field.name.size() > short_string_size_max) continue;
    out.put(static_cast<std::uint8_t>(field.name.size()));
    out.append(field.name);
    put_value(out, field.value);
  }
}

}  // namespace

bool is_valid_table(ByteView fields) { return are_valid_items(fields, true, 1); }

std::optional<Table> decode_table(ByteView fields) {
  if (!is_valid_table(fields)) return std::nullopt;
  return get_table(fields);
}

Property find_property(ByteView fields, std::string_view name) {
  for (ByteReader reader(fields); !reader.at_end();) {
    const bool is_wanted = get_short(reader) == name;
    const Property property = get_property(reader);
    if (is_wanted && reader.ok()) return property;
  }
  return {};
}

std::string encode_table(const Table& table) {
  Buffer out;
  put_fields(out, table);
  return std::string(out.view());
}

std::string without_field(ByteView fields, std::string_view name) {
  std::string kept;
  for (ByteReader reader(fields); !reader.at_end();) {
    const ByteView start = reader.rest();
    const bool is_kept = get_short(reader) != name;
    skip_value(reader, 1);
    if (is_kept) kept += start.substr(0, start.size() - reader.rest().size());
  }
  return kept;
}

}  // namespace koine::amqp09
