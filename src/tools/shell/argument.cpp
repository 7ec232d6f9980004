#include "tools/shell/argument.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/overloaded.h"
#include "base/text.h"
#include "tools/shell/text.h"

namespace koine::shell {
namespace {

using Json = nlohmann::ordered_json;

constexpr int json_depth_max = 8;

Result<Json> parse_json(std::string_view text) try {
  bool too_deep = false;
  Json json = Json::parse(text, [&](int depth, Json::parse_event_t, Json&) {
    too_deep = too_deep || depth > json_depth_max;
    return !too_deep;
  });
  if (too_deep) return Failure{"is nested too deeply"};
  return json;
} catch (const Json::exception& error) {
  const std::string_view reason = error.what();
  return Failure{fmt::format("is not JSON: {}", excerpt(reason.substr(reason.find(' ') + 1), 300))};
}

std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Result<void> decode(const Json& json, const Argument& argument);

Result<void> decode_fields(const Json& json, std::span<const Argument> fields) {
  if (!json.is_object()) return Failure{"an object in braces is expected"};
  for (const auto& [name, value] : json.items()) {
    const Result<const Argument*> field = find_argument(fields, name);
    if (!field) return field.error();
    KOINE_TRY(decode(value, **field));
  }
  return {};
}

Result<Value> property_value(const std::string& type, const std::string& text) {
  if (type == "E_STRING") return Value{text};
  if (type == "E_INT" || type == "E_INT32") {
    if (const auto number = parse_integer<std::int32_t>(text)) return Value{*number};
  } else if (type == "E_INT64") {
    if (const auto number = parse_integer<std::int64_t>(text)) return Value{*number};
  } else if (type == "E_BOOL") {
    if (text == "true" || text == "false") return Value{text == "true"};
  } else {
    return Failure{"a property's 'type' must be E_STRING, E_INT, E_INT64 or E_BOOL"};
  }
  return Failure{fmt::format("'{}' is not a value of type {}", excerpt(text, 100), type)};
}

Result<void> add_element(const Json& json, Table& properties) {
  std::string name;
  std::string text;
  std::string type = "E_STRING";
  KOINE_TRY(decode_fields(
      json, std::array<Argument, 3>{{{"name", &name}, {"value", &text}, {"type", &type}}}));
  if (!bmq::is_property_name(name)) {
    return Failure{"a property's 'name' starts with a letter or digit and is at most 4095 bytes"};
  }
  if (find_field(properties, name)) return Failure{fmt::format("'{}' is given twice", name)};
  if (properties.size() == bmq::property_count_max)
    return Failure{"a message has at most 255 properties"};
  Result<Value> value = property_value(type, text);
  if (!value) return value.error();
  properties.push_back({std::move(name), std::move(*value)});
  return {};
}

Result<void> add_element(const Json& json, std::vector<Subscription>& subscriptions) {
  Subscription added;
  Reading given;
  std::int64_t correlation_id = 0;
  KOINE_TRY(decode_fields(
      json, std::array<Argument, 5>{{
                {"expression", &added.expression},
                {"correlationId", Bounded{&correlation_id, 0, UINT32_MAX}},
                {"maxUnconfirmedMessages", Bounded{&given.messages_max, 0, count_max}},
                {"maxUnconfirmedBytes", Bounded{&given.bytes_max, 0, count_max}},
                {"consumerPriority", Bounded{&given.priority, priority_min, priority_max}},
            }}));
  if (json.contains("correlationId")) added.correlation_id = correlation_id;
  if (json.contains("maxUnconfirmedMessages")) added.messages_max = given.messages_max;
  if (json.contains("maxUnconfirmedBytes")) added.bytes_max = given.bytes_max;
  if (json.contains("consumerPriority")) added.priority = given.priority;
  subscriptions.push_back(std::move(added));
  return {};
}

Result<void> add_element(const Json& json, std::vector<std::string>& texts) {
  if (!json.is_string()) return Failure{"a string in double quotes is expected"};
  texts.push_back(json.get<std::string>());
  return {};
}

Result<void> decode(const Json& json, const Argument& argument) {
  const auto must_be = [&](std::string_view what) {
    return Failure{fmt::format("'{}' must be {}", argument.name, what)};
  };
  const Overloaded cases{
      [&](bool* truth) -> Result<void> {
        if (!json.is_boolean()) return must_be("true or false");
        *truth = json.get<bool>();
        return {};
      },
      [&](std::string* text) -> Result<void> {
        if (!json.is_string()) return must_be("a string in double quotes");
        *text = json.get<std::string>();
        return {};
      },
      [&](const Bounded& bounded) -> Result<void> {
        const auto number = parse_integer<std::int64_t>(dump(json));
        if (!number || *number < bounded.min || *number > bounded.max) {
          return must_be(fmt::format("a whole number from {} to {}", bounded.min, bounded.max));
        }
        *bounded.number = *number;
        return {};
      },
      [&](auto* list) -> Result<void> {
        if (!json.is_array()) return must_be("an array, in [ and ]");
        list->clear();
        for (const Json& element : json) {
          const Result<void> added = add_element(element, *list);
          if (added) continue;
          return Failure{fmt::format("in '{}': {}", argument.name, added.error().message)};
        }
        return {};
      }};
  return std::visit(cases, argument.target);
}

Json encode_element(const std::string& text) { return text; }

Json encode_element(const Field& property) {
  std::string_view type = "E_STRING";
  if (property.value.get_if<std::int32_t>()) type = "E_INT";
  if (property.value.get_if<std::int64_t>()) type = "E_INT64";
  if (property.value.get_if<bool>()) type = "E_BOOL";
  return {{"name", property.name}, {"value", to_text(property.value).value_or("")}, {"type", type}};
}

Json encode_element(const Subscription& subscription) {
  Json json{{"expression", subscription.expression}};
  if (subscription.correlation_id) json["correlationId"] = *subscription.correlation_id;
  if (subscription.messages_max) json["maxUnconfirmedMessages"] = *subscription.messages_max;
  if (subscription.bytes_max) json["maxUnconfirmedBytes"] = *subscription.bytes_max;
  if (subscription.priority) json["consumerPriority"] = *subscription.priority;
  return json;
}

Json encode(const Argument& argument) {
  const Overloaded cases{[](bool* truth) { return Json(*truth); },
                         [](std::string* text) { return Json(*text); },
                         [](const Bounded& bounded) { return Json(*bounded.number); },
                         [](auto* list) {
                           Json json = Json::array();
                           for (const auto& element : *list)
                             json.push_back(encode_element(element));
                           return json;
                         }};
  return std::visit(cases, argument.target);
}

}  // namespace

Result<void> assign_json(const Argument& argument, std::string_view json) {
  const Result<Json> parsed = parse_json(json);
  if (!parsed) return Failure{fmt::format("'{}' {}", argument.name, parsed.error().message)};
  return decode(*parsed, argument);
}

Result<void> assign_word(const Argument& argument, std::string_view word) {
  const bool is_text = std::holds_alternative<std::string*>(argument.target);
  if (!is_text && (word.starts_with('[') || Json::accept(word))) return assign_json(argument, word);
  return decode(Json(word), argument);
}

Result<void> assign_object(std::span<const Argument> arguments, std::string_view json) {
  const Result<Json> parsed = parse_json(json);
  if (!parsed) return Failure{"it " + parsed.error().message};
  return decode_fields(*parsed, arguments);
}

std::string to_json(const Argument& argument) { return dump(encode(argument)); }

std::string to_json(std::span<const Argument> arguments) {
  Json json = Json::object();
  for (const Argument& argument : arguments) json[std::string(argument.name)] = encode(argument);
  return dump(json, 2);
}

std::string in_quotes(std::string_view text) { return dump(Json(text)); }

Result<const Argument*> find_argument(std::span<const Argument> arguments, std::string_view name) {
  std::string names;
  for (const Argument& argument : arguments) {
    if (argument.name == name) return &argument;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", argument.name);
  }
  return Failure{fmt::format("unknown key '{}'; the keys are: {}", excerpt(name, 100), names)};
}

}  // namespace koine::shell
