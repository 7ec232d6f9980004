#include "tools/data/line_codec.h"

#include <boost/mp11/algorithm.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <charconv>
#include <tuple>

#include "base/base64.h"
#include "base/text.h"
#include "envelope/json_document.h"
#include "tools/data/line_fields.h"
#include "tools/data/validation.h"

namespace koine::data {
namespace {

using Json = nlohmann::ordered_json;

/// Above all that values nested to their limit can need.
constexpr int json_depth_max = 4 * value_depth_max;

template <typename T>
constexpr bool is_vector = false;
template <typename T>
constexpr bool is_vector<std::vector<T>> = true;

Json as_base64(ByteView bytes) { return Json::object({{"base64", encode_base64(bytes)}}); }

Json as_bytes(const std::string& bytes) {
  Json text = bytes;
  // The two differ exactly where the bytes are not UTF-8.
  const bool is_text = text.dump(-1, ' ', false, Json::error_handler_t::ignore) ==
                       text.dump(-1, ' ', false, Json::error_handler_t::replace);
  return is_text ? text : as_base64(bytes);
}

/// Writes the fields of one object.
struct Writer {
  Json object = Json::object();

  template <typename T>
  void operator()(const char* name, const T& value) {
    object[name] = write(value);
  }
  template <typename T>
  void operator()(const char* name, const std::optional<T>& value) {
    if (value) object[name] = write(*value);
  }
  void required(const char* name, const auto& value) { (*this)(name, value); }
  void raw(const char* name, ByteView bytes) { object[name] = as_base64(bytes); }

  template <typename T>
  static Json write(const T& value) {
    if constexpr (std::integral<T>) {
      return value;
    } else if constexpr (std::floating_point<T>) {
      // As text, since JSON has no infinity and no NaN.
      return fmt::format("{}", value);
    } else if constexpr (std::is_enum_v<T>) {
      return std::string(line::names_of<T>.at(static_cast<std::size_t>(value)));
    } else if constexpr (is_vector<T>) {
      Json array = Json::array();
      for (const auto& element : value) array.push_back(write(element));
      return array;
    } else {
      Writer inner;
      line::fields(inner, value);
      return std::move(inner.object);
    }
  }
  static Json write(const std::string& bytes) { return as_bytes(bytes); }
  static Json write(const Binary& binary) { return as_base64(binary.bytes); }
  static Json write(Millis duration) { return duration.count(); }
  static Json write(WallTime time) { return time.time_since_epoch().count(); }
  static Json write(Value::Null) { return nullptr; }
  static Json write(const Value& value) {
    Json typed = Json::object();
    typed[std::string(line::value_types[value.data.index()])] =
        std::visit([](const auto& held) -> Json { return write(held); }, value.data);
    return typed;
  }
};

/// Reads the fields of one object, taking each out of it. Only the first error is kept.
class Reader {
 public:
  Reader(Json& object, std::string& error, int depth)
      : object_(object), error_(error), depth_(depth) {}

  /// Returns whether the field was there.
  bool operator()(const char* name, auto& value) {
    std::optional<Json> json = take(name);
    if (json) read(*json, value);
    return json.has_value();
  }
  void required(const char* name, auto& value) {
    if (!(*this)(name, value)) fail("is missing");
  }
  void raw(const char* name, std::string& bytes) { (*this)(name, bytes); }

  void read_item(item::Item& item) {
    std::string type;
    required("type", type);
    boost::mp11::mp_with_index<std::variant_size_v<item::Item>>(
        index_in(line::item_types, type),
        [&](auto index) { line::fields(*this, item.emplace<index>()); });
    refuse_the_rest();
  }

 private:
  std::optional<Json> take(const char* name) {
    name_ = name;
    const auto found = object_.find(name);
    if (found == object_.end()) return std::nullopt;
    std::optional<Json> json(std::in_place, std::move(*found));
    object_.erase(found);
    if (json->is_null()) json.reset();
    return json;
  }

  void refuse_the_rest() {
    if (object_.empty()) return;
    name_ = printable(shortened(object_.begin().key(), 64));
    fail("is not a known field");
  }

  void fail(std::string_view what) {
    if (error_.empty()) error_ = fmt::format("\"{}\" {}", name_, what);
  }

  bool expect(bool holds, std::string_view what) {
    if (!holds) fail(fmt::format("must be {}", what));
    return holds;
  }

  std::size_t index_in(line::Names names, std::string_view name) {
    const auto found = std::ranges::find(names, name);
    if (found != names.end() && !name.empty()) return found - names.begin();
    std::string choices;
    for (const std::string_view choice : names) {
      choices += fmt::format("{}{}", choices.empty() ? "" : ", ", choice);
    }
    fail("must be one of " + choices);
    return 0;
  }

  static std::string_view text_of(const Json& json) {
    return json.is_string() ? std::string_view(json.get_ref<const std::string&>()) : "";
  }

  template <std::integral T>
  void read(Json& json, T& number) {
    const bool fits = json.is_number_unsigned()
                          ? std::in_range<T>(json.get<std::uint64_t>())
                          : json.is_number_integer() && std::in_range<T>(json.get<std::int64_t>());
    if (fits) {
      number = static_cast<T>(json.get<std::uint64_t>());
    } else {
      fail(fmt::format("must be a whole number from {} to {}", std::numeric_limits<T>::min(),
                       std::numeric_limits<T>::max()));
    }
  }

  template <std::floating_point T>
  void read(Json& json, T& number) {
    const std::string_view text = text_of(json);
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    expect(error == std::errc() && end == text.data() + text.size(), "a number in a string");
  }

  template <typename T>
  void read(Json& json, T& value) {
    if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(index_in(line::names_of<T>, text_of(json)));
    } else if (expect(json.is_object(), "an object")) {
      Reader inner(json, error_, depth_);
      line::fields(inner, value);
      inner.refuse_the_rest();
    }
  }

  template <typename T>
  void read(Json& json, std::vector<T>& elements) {
    if (!expect(json.is_array(), "an array")) return;
    for (Json& element : json) read(element, elements.emplace_back());
  }

  template <typename T>
  void read(Json& json, std::optional<T>& value) {
    read(json, value.emplace());
  }

  void read(Json& json, bool& flag) {
    if (expect(json.is_boolean(), "true or false")) flag = json.get<bool>();
  }

  void read(Json& json, std::string& bytes) {
    std::optional<std::string> decoded;
    if (json.is_string()) {
      decoded = text_of(json);
    } else if (json.size() == 1 && json.contains("base64") && json.front().is_string()) {
      decoded = decode_base64(text_of(json.front()));
    }
    if (expect(decoded.has_value(), R"(a string, or {"base64": "..."} with valid base64)")) {
      bytes = std::move(*decoded);
    }
  }

  void read(Json& json, Millis& duration) {
    std::uint64_t count = 0;
    read(json, count);
    duration = Millis(std::min<std::uint64_t>(count, duration_max.count()));
  }

  void read(Json& json, WallTime& time) {
    Millis::rep count = 0;
    read(json, count);
    time = WallTime(Millis(count));
  }

  void read(Json& json, Binary& binary) { read(json, binary.bytes); }
  void read(Json& json, Value::Null&) { expect(json.is_null(), "null"); }

  void read(Json& json, Value& value) {
    if (!expect(json.is_object() && json.size() == 1, R"(a typed value, such as {"int32": 5})") ||
        !expect(depth_ < value_depth_max, "nested less deeply")) {
      return;
    }
    ++depth_;
    boost::mp11::mp_with_index<std::variant_size_v<Value::Variant>>(
        index_in(line::value_types, json.begin().key()),
        [&](auto index) { this->read(json.front(), value.data.emplace<index>()); });
    --depth_;
  }

  Json& object_;
  std::string& error_;
  int depth_;
  /// The field being read.
  std::string name_;
};

/// Watches the parser for what its result does not show.
struct Shape {
  bool is_too_deep = false;
  bool has_repeat = false;
  /// For each open object.
  std::vector<std::size_t> key_counts;

  bool operator()(int depth, Json::parse_event_t event, const Json& parsed) {
    // Copying a value recurses, so what is too deep is dropped while it is parsed.
    is_too_deep |= depth > json_depth_max;
    if (is_too_deep) return false;
    if (event == Json::parse_event_t::object_start) key_counts.push_back(0);
    if (event == Json::parse_event_t::key) ++key_counts.back();
    if (event == Json::parse_event_t::object_end) {
      has_repeat |= parsed.size() != key_counts.back();
      key_counts.pop_back();
    }
    return true;
  }
};

Failure not_one_object(std::string_view line) {
  std::size_t position = 0;
  try {
    std::ignore = Json::parse(line);
  } catch (const Json::parse_error& error) {
    position = error.byte;
  } catch (const Json::out_of_range&) {
    return {"a number is too large"};
  }
  std::string_view advice = envelope::json_advice(line, position);
  if (advice.empty()) advice = "write one to a line with nothing around it, as `jq -c` does";
  return {fmt::format("the line is not one JSON object; {}", advice)};
}

}  // namespace

std::string encode_line(const item::Item& item) {
  Writer writer;
  writer.object["type"] = std::string(line::item_types[item.index()]);
  std::visit([&writer](const auto& held) { line::fields(writer, held); }, item);
  return writer.object.dump();
}

Result<item::Item> decode_line(std::string_view line) {
  Shape shape;
  Json json = Json::parse(line, std::ref(shape), false);
  if (shape.is_too_deep) return Failure{"the JSON is nested too deeply"};
  // The parser would take a NUL for the end of the line.
  if (!json.is_object() || line.find('\0') != std::string_view::npos) return not_one_object(line);
  if (shape.has_repeat) return Failure{"a field is given twice"};
  std::string error;
  item::Item item;
  Reader(json, error, 0).read_item(item);
  if (!error.empty()) return Failure{error};
  KOINE_TRY(complete_and_validate(item));
  return item;
}

std::string bytes_json(ByteView bytes) { return as_bytes(std::string(bytes)).dump(); }

}  // namespace koine::data
