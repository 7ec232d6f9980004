#include "wire/amqp10/values.h"

#include <boost/uuid/string_generator.hpp>
#include <boost/uuid/uuid_io.hpp>

#include <bit>
#include <cmath>
#include <set>

#include "base/overloaded.h"
#include "base/utf8.h"

namespace koine::amqp10 {
namespace {

template <typename T>
Value integer_as(const Item& item) {
  return {static_cast<T>(item.as_signed().value())};
}

template <typename Real, typename Bits>
Real real_in(const Item& item) {
  return std::bit_cast<Real>(load_big_endian<Bits>(item.data.data()));
}

std::optional<Value> character_in(const Item& item) {
  namespace utf = boost::locale::utf;
  const auto point = load_big_endian<std::uint32_t>(item.data.data());
  if (!utf::is_valid_codepoint(point)) return std::nullopt;
  std::string text;
  utf::utf_traits<char>::encode(point, std::back_inserter(text));
  return Value{text};
}

std::optional<Value> scalar_in(const Item& item) {
  if (const auto flag = item.as_bool()) return Value{*flag};
  if (const auto text = item.as_text()) return Value{std::string(*text)};
  if (item.is_binary()) return Value{Binary{std::string(item.data)}};
  switch (item.code) {
    case Code::Null: return Value{};
    case Code::Ubyte: return integer_as<std::uint8_t>(item);
    case Code::Byte: return integer_as<std::int8_t>(item);
    case Code::Ushort: return integer_as<std::uint16_t>(item);
    case Code::Short: return integer_as<std::int16_t>(item);
    case Code::Uint0:
    case Code::SmallUint:
    case Code::Uint: return integer_as<std::uint32_t>(item);
    case Code::SmallInt:
    case Code::Int: return integer_as<std::int32_t>(item);
    case Code::Ulong0:
    case Code::SmallUlong:
    case Code::Ulong: return Value{item.as_unsigned().value()};
    case Code::SmallLong:
    case Code::Long: return integer_as<std::int64_t>(item);
    case Code::Float: return Value{real_in<float, std::uint32_t>(item)};
    case Code::Double: return Value{real_in<double, std::uint64_t>(item)};
    case Code::Timestamp: return Value{item.as_time().value()};
    case Code::Char: return character_in(item);
    case Code::Uuid: return Value{to_string(item.as_uuid().value())};
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<Value> ValueReader::read(const Item& item, int depth) {
  // One level is left for the table that will hold it.
  if (depth >= value_depth_max || ++count_ > count_max) return std::nullopt;
  if (item.is_map()) return Value{read_table(item, depth + 1)};
  if (item.is_list() || item.is_array()) return Value{read_array(item, depth + 1)};
  return scalar_in(item);
}

Array ValueReader::read_array(const Item& item, int depth) {
  Array array;
  Elements elements(item);
  for (Item element; depth < value_depth_max && count_ < count_max && elements.next(element);) {
    array.push_back(read(element, depth).value_or(Value{}));
  }
  return array;
}

Table ValueReader::read_table(const Item& map, int depth) {
  Table table;
  Elements entries(map.is_map() ? map : Item());
  for (Item key, element; count_ < count_max && entries.next(key, element);) {
    const std::optional<std::string_view> name = key.as_text();
    if (auto value = name ? read(element, depth) : std::nullopt) {
      table.push_back({std::string(*name), std::move(*value)});
    }
  }
  return table;
}

Property to_property(const Item& item) {
  if (item.is_null()) return {};
  if (const auto flag = item.as_bool()) return {*flag};
  if (const auto text = item.as_text()) return {*text};
  // Which takes integers too.
  if (const auto time = item.as_time()) return {time->time_since_epoch().count()};
  if (const auto large = item.as_unsigned()) return {static_cast<double>(*large)};
  if (item.code == Code::Float) return {double{real_in<float, std::uint32_t>(item)}};
  if (item.code == Code::Double) return {real_in<double, std::uint64_t>(item)};
  return {Property::Opaque{}};
}

void put_value(Writer& writer, const Value& value) {
  const auto put_array = [&writer](const Array& array) {
    writer.list([&] {
      for (const Value& element : array) put_value(writer, element);
    });
  };
  std::visit(
      Overloaded{
          [&](Value::Null) { writer.put(std::nullopt); },
          [&](const Decimal& it) { writer.put(it.unscaled / std::pow(10.0, it.scale)); },
          [&](const std::string& it) { is_utf8(it) ? writer.put(it) : writer.put(Bytes{it}); },
          [&](const Binary& it) { writer.put(Bytes{it.bytes}); }, put_array,
          [&](const Table& it) { writer.map([&] { put_entries(writer, it); }); },
          [&](const auto& it) { writer.put(it); }},
      value.data);
}

void put_entries(Writer& writer, const Table& table) {
  std::set<std::string_view> names;
  for (const auto& [name, value] : table) {
    if (!is_utf8(name) || !names.insert(name).second) continue;
    writer.put(name);
    put_value(writer, value);
  }
}

std::string to_string(const Uuid& uuid) {
  return boost::uuids::to_string(std::bit_cast<boost::uuids::uuid>(uuid));
}

std::optional<Uuid> parse_uuid(std::string_view text) {
  constexpr std::string_view shape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  const auto fits = [](char letter, char wanted) {
    return wanted == '-' ? letter == '-'
                         : (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'f');
  };
  if (!std::ranges::equal(text, shape, fits)) return std::nullopt;
  return std::bit_cast<Uuid>(boost::uuids::string_generator()(text.begin(), text.end()));
}

}  // namespace koine::amqp10
