#include "admin/calls/json_object.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace koine {
namespace {

template <typename Container>
bool is_empty(const Value& value) {
  const auto* container = value.get_if<Container>();
  return container != nullptr && container->empty();
}

bool holds_nothing(const Value& value) {
  return value.get_if<Value::Null>() != nullptr || is_empty<std::string>(value) ||
         is_empty<Array>(value) || is_empty<Table>(value);
}

}  // namespace

const Value* JsonObject::find(std::string_view name) const {
  const Value* value = find_field(*fields_, name);
  return value == nullptr || value->get_if<Value::Null>() != nullptr ? nullptr : value;
}

template <typename T>
const T* JsonObject::typed(std::string_view name, std::string_view expected) const {
  const Value* value = find(name);
  if (value == nullptr) return nullptr;
  if (value->get_if<T>() == nullptr) fail(name, fmt::format("must be {}", expected));
  return value->get_if<T>();
}

std::string JsonObject::text(std::string_view name) const {
  if (find(name) == nullptr) fail(name, "is missing");
  return text_or(name, "");
}

std::string JsonObject::text_or(std::string_view name, std::string_view fallback) const {
  const auto* text = typed<std::string>(name, "text in quotes");
  return text != nullptr ? *text : std::string(fallback);
}

bool JsonObject::flag_or(std::string_view name, bool fallback) const {
  const auto* flag = typed<bool>(name, "true or false");
  return flag != nullptr ? *flag : fallback;
}

std::int64_t JsonObject::integer_or(std::string_view name, std::int64_t fallback) const {
  const auto* number = typed<std::int64_t>(name, "a whole number");
  return number != nullptr ? *number : fallback;
}

JsonObject JsonObject::object(std::string_view name) const {
  static const Table none;
  // Erlang cannot tell an empty list of pairs from an empty list, and exports either.
  const Value* value = find(name);
  const Table* table =
      value == nullptr || is_empty<Array>(*value) ? nullptr : typed<Table>(name, "an object");
  return {table != nullptr ? *table : none, place_of(name), *failure_};
}

std::vector<JsonObject> JsonObject::objects(std::string_view name) const {
  std::vector<JsonObject> objects;
  const auto* array = typed<Array>(name, "a list");
  for (std::size_t index = 0; array != nullptr && index < array->size(); ++index) {
    const std::string item = fmt::format("{}[{}]", name, index);
    if (const auto* table = (*array)[index].get_if<Table>()) {
      objects.emplace_back(*table, place_of(item), *failure_);
    } else {
      fail(item, "must be an object");
    }
  }
  return objects;
}

std::vector<std::string> JsonObject::others(std::initializer_list<std::string_view> known) const {
  std::vector<std::string> names;
  for (const auto& [name, value] : *fields_) {
    if (!holds_nothing(value) && std::ranges::find(known, name) == known.end())
      names.push_back(name);
  }
  return names;
}

void JsonObject::fail(std::string_view name, std::string_view reason) const {
  if (!*failure_) *failure_ = Failure{printable(fmt::format("{} {}", place_of(name), reason))};
}

std::string JsonObject::place_of(std::string_view name) const {
  return fmt::format("{}{}{}", place_, place_.empty() ? "" : ".", name);
}

}  // namespace koine
