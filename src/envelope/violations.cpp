#include "envelope/violations.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <tuple>

#include "base/text.h"
#include "envelope/json_scanner.h"

namespace koine::envelope {
namespace {

/// Of a repeated name, the last counts, because that is the one that a handler sees.
std::map<std::string, JsonText> members_by_name(JsonText object) {
  std::map<std::string, JsonText> members;
  JsonScanner scanner(object.text);
  std::ignore = scanner.enter_object();
  while (const auto name = scanner.next_name()) {
    JsonText& member = members[std::string(*name)];
    member = scanner.value();
  }
  return members;
}

bool is_json_boolean(JsonText json) { return json.text == "true" || json.text == "false"; }

std::optional<double> as_json_number(JsonText json) {
  // One that is too small to hold leaves the zero in place.
  double number = 0;
  const char* const end = json.text.data() + json.text.size();
  if (std::from_chars(json.text.data(), end, number).ptr != end) return std::nullopt;
  return number;
}

bool is_written_whole(JsonText json) {
  return json.text.find_first_not_of("-0123456789") == std::string_view::npos;
}

bool has_value(JsonText json, const Value& value);

bool has_members(JsonText json, const Table& table) {
  if (!json.is_object()) return false;
  const auto members = members_by_name(json);
  return members.size() == table.size() && std::ranges::all_of(table, [&](const Field& field) {
           const auto found = members.find(field.name);
           return found != members.end() && has_value(found->second, field.value);
         });
}

bool has_elements(JsonText json, const Array& array) {
  JsonScanner scanner(json.text);
  if (!scanner.enter_array()) return false;
  for (const Value& element : array) {
    if (!scanner.next_element() || !has_value(scanner.value(), element)) return false;
  }
  return !scanner.next_element();
}

template <typename Integer>
bool has_integer(JsonText json, Integer integer) {
  if (is_written_whole(json)) return parse_integer<Integer>(json.text) == integer;
  return as_json_number(json) == static_cast<double>(integer);
}

bool has_value(JsonText json, const Value& value) {
  if (const auto* table = value.get_if<Table>()) return has_members(json, *table);
  if (const auto* array = value.get_if<Array>()) return has_elements(json, *array);
  if (const auto* text = value.get_if<std::string>())
    return json.is_string() && json.as_string() == *text;
  if (const auto* flag = value.get_if<bool>()) return json.text == (*flag ? "true" : "false");
  if (const auto* real = value.get_if<double>()) return as_json_number(json) == *real;
  if (const auto* large = value.get_if<std::uint64_t>()) return has_integer(json, *large);
  if (const auto* integer = value.get_if<std::int64_t>()) return has_integer(json, *integer);
  return json.is_null();
}

/// As in the Python SDK, 1.0 is not the choice 1, though [1.0] is the choice [1].
bool is_choice(JsonText json, const Value& choice) {
  if (as_json_number(json) && is_written_whole(json) == (choice.get_if<double>() != nullptr))
    return false;
  return has_value(json, choice);
}

std::string_view string_violation(const Schema& schema, JsonText json) {
  if (!json.is_string()) return "not_a_string";
  if (schema.length_min < 1) return {};
  const auto length = std::ranges::count_if(
      json.as_string(), [](char byte) { return (static_cast<unsigned char>(byte) >> 6) != 0b10; });
  return static_cast<double>(length) < std::trunc(schema.length_min) ? "below_min_length" : "";
}

std::string_view number_violation(const Schema& schema, JsonText json) {
  const std::optional<double> number = as_json_number(json);
  if (schema.type == Schema::Type::Integer && (!number || std::trunc(*number) != *number))
    return "not_an_integer";
  if (!number) return "not_a_number";
  return schema.minimum && *number < *schema.minimum ? "below_minimum" : "";
}

/// That of the value itself, whatever it holds.
std::string_view own_violation(const Schema& schema, JsonText json) {
  const auto is_it = [json](const Value& choice) { return is_choice(json, choice); };
  if (schema.constant && !is_it(*schema.constant)) return "wrong_const";
  if (schema.choices && std::ranges::none_of(*schema.choices, is_it)) return "not_in_enum";
  switch (schema.type) {
    case Schema::Type::Any: return {};
    case Schema::Type::Object: return json.is_object() ? "" : "not_an_object";
    case Schema::Type::Array: return json.is_array() ? "" : "not_an_array";
    case Schema::Type::String: return string_violation(schema, json);
    case Schema::Type::Integer:
    case Schema::Type::Number: return number_violation(schema, json);
    case Schema::Type::Boolean: return is_json_boolean(json) ? "" : "not_a_boolean";
    case Schema::Type::Null: return json.is_null() ? "" : "not_null";
  }
  KOINE_UNREACHABLE();
}

class ViolationSearch {
 public:
  std::vector<std::string> run(const Schema& schema, JsonText json) && {
    check(schema, json, "");
    return std::move(found_);
  }

 private:
  void check(const Schema& schema, JsonText json, const std::string& path) {
    if (const std::string_view code = own_violation(schema, json); !code.empty())
      add(path, code);
    else if (schema.type == Schema::Type::Object)
      check_members(schema, json, path);
    else if (schema.type == Schema::Type::Array && schema.items)
      check_elements(*schema.items, json, path);
  }

  void check_members(const Schema& schema, JsonText object, const std::string& path) {
    const auto members = members_by_name(object);
    for (const std::string& name : schema.required) {
      if (!members.contains(name)) add(member_path(path, name), "missing_required");
    }
    for (const auto& [name, member] : members) {
      if (const Schema* property = schema.property(name))
        check(*property, member, member_path(path, name));
      else if (!schema.allows_additional)
        add(member_path(path, name), "additional_not_allowed");
    }
  }

  void check_elements(const Schema& items, JsonText array, const std::string& path) {
    JsonScanner scanner(array.text);
    std::ignore = scanner.enter_array();
    for (std::size_t index = 0; !is_full() && scanner.next_element(); ++index)
      check(items, scanner.value(), fmt::format("{}[{}]", path, index));
  }

  void add(std::string_view path, std::string_view code) {
    if (!is_full()) found_.push_back(fmt::format("{}: {}", path.empty() ? "<root>" : path, code));
  }

  [[nodiscard]] bool is_full() const { return found_.size() == violation_count_max; }

  std::vector<std::string> found_;
};

}  // namespace

Result<std::vector<std::string>> find_violations(const Schema& schema, std::string_view data) {
  JsonScanner scanner(data);
  const JsonText json = scanner.value();
  if (!scanner.finish()) return Failure{fmt::format("the data is refused: {}", scanner.fault())};
  if (scanner.seen.infinite_number) return Failure{"the data holds a number that is too large"};
  return ViolationSearch().run(schema, json);
}

}  // namespace koine::envelope
