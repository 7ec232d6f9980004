#include "envelope/schema.h"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "envelope/json_document.h"

namespace koine::envelope {
namespace {

constexpr std::string_view sensitive_keyword = "x-gdpr-sensitive";

/// In the order of `Schema::Type`, after `Any`.
constexpr std::array<std::string_view, 7> schema_type_names{
    "object", "array", "string", "integer", "number", "boolean", "null"};

/// The keyword that `name` differs from only in case, if any.
std::string_view keyword_meant_by(std::string_view name) {
  constexpr std::array<std::string_view, 10> keywords{
      "type",  "const",   "enum",      "required",       "properties", "additionalProperties",
      "items", "minimum", "minLength", sensitive_keyword};
  for (const std::string_view keyword : keywords) {
    if (name != keyword && boost::iequals(name, keyword)) return keyword;
  }
  return {};
}

bool marks_sensitive(const Value& mark) {
  const auto* category = mark.get_if<std::string>();
  return mark == Value{true} || (category != nullptr && !category->empty());
}

bool holds_sensitive_mark(const Value& value) {
  if (const auto* array = value.get_if<Array>())
    return std::ranges::any_of(*array, holds_sensitive_mark);
  const auto* table = value.get_if<Table>();
  return table != nullptr && std::ranges::any_of(*table, [](const Field& field) {
           return field.name == sensitive_keyword ? marks_sensitive(field.value)
                                                  : holds_sensitive_mark(field.value);
         });
}

std::optional<double> number_in(const Value& value) {
  if (const auto* real = value.get_if<double>()) return *real;
  if (const auto* large = value.get_if<std::uint64_t>()) return static_cast<double>(*large);
  if (const auto integer = value.as_integer()) return static_cast<double>(*integer);
  return std::nullopt;
}

Schema::Type type_named(const Value* value) {
  const auto* name = value != nullptr ? value->get_if<std::string>() : nullptr;
  const auto* const found = std::ranges::find(schema_type_names, name != nullptr ? *name : "");
  if (found == schema_type_names.end()) return Schema::Type::Any;
  return static_cast<Schema::Type>(found - schema_type_names.begin() + 1);
}

/// The type without which the published validators pass over this keyword, if `type` is not it.
std::string_view type_lacking_for(std::string_view keyword, Schema::Type type) {
  using enum Schema::Type;
  if (keyword == "required" || keyword == "properties" || keyword == "additionalProperties")
    return type == Object ? "" : "object";
  if (keyword == "items") return type == Array ? "" : "array";
  if (keyword == "minLength") return type == String ? "" : "string";
  if (keyword == "minimum") return type == Integer || type == Number ? "" : "number";
  return {};
}

class SchemaReader {
 public:
  explicit SchemaReader(std::string_view file) : file_(file) {}

  ParsedSchema read_root(const Table& keywords) {
    Schema schema = read(keywords, "");
    if (schema.is_sensitive) warn(sensitive_keyword, "encrypts nothing here; mark each property");
    return {std::move(schema), std::move(warnings_)};
  }

 private:
  Schema read(const Table& keywords, const std::string& place) {
    Schema schema{.type = type_named(find_field(keywords, "type"))};
    for (const auto& [keyword, value] : keywords) {
      const std::string here = member_path(place, keyword);
      const std::string_view lacking = type_lacking_for(keyword, schema.type);
      if (const std::string_view form = take(schema, keyword, value, here); !form.empty())
        warn(here, fmt::format("is ignored, because it is not {}", form));
      else if (!lacking.empty())
        warn(here, fmt::format(R"(checks nothing without "type": "{}" beside it)", lacking));
      else if (const std::string_view meant = keyword_meant_by(keyword); !meant.empty())
        warn(here, fmt::format("is ignored; did you mean `{}`?", meant));
      if (keyword != "properties" && !(keyword == "items" && schema.items) &&
          holds_sensitive_mark(value)) {
        warn(here,
             "marks a field as sensitive, but only `properties` and `items` are followed, so "
             "it is not encrypted");
      }
    }
    return schema;
  }

  /// Gives the form that the value should have had, or nothing if it has it.
  std::string_view take(Schema& schema, std::string_view keyword, const Value& value,
                        const std::string& place) {
    const auto* table = value.get_if<Table>();
    if (keyword == "properties") {
      if (table == nullptr) return "an object";
      read_properties(schema, *table, place);
    } else if (keyword == "items") {
      if (table == nullptr) return "one schema";
      schema.items = std::make_unique<Schema>(read(*table, place));
    } else if (keyword == "required") {
      return read_required(schema, value) ? "" : "a list of names";
    } else if (keyword == "additionalProperties") {
      if (value.get_if<bool>() == nullptr) return "true or false";
      schema.allows_additional = *value.get_if<bool>();
    } else {
      return take_plain(schema, keyword, value);
    }
    return {};
  }

  static std::string_view take_plain(Schema& schema, std::string_view keyword, const Value& value) {
    const std::optional<double> number = number_in(value);
    if (keyword == "type") {
      if (schema.type == Schema::Type::Any) return "the name of one type";
    } else if (keyword == "const") {
      schema.constant = value;
    } else if (keyword == "enum") {
      if (value.get_if<Array>() == nullptr) return "a list";
      schema.choices = *value.get_if<Array>();
    } else if (keyword == "minimum") {
      if (!number) return "a number";
      schema.minimum = number;
    } else if (keyword == "minLength") {
      if (!number) return "a number";
      schema.length_min = *number;
    } else if (keyword == sensitive_keyword) {
      schema.is_sensitive = marks_sensitive(value);
      if (!schema.is_sensitive && value != Value{false}) return "true, false or a category";
    }
    return {};
  }

  void read_properties(Schema& schema, const Table& properties, const std::string& place) {
    for (const auto& [name, value] : properties) {
      const std::string here = member_path(place, name);
      if (const auto* keywords = value.get_if<Table>())
        schema.properties[name] = std::make_unique<Schema>(read(*keywords, here));
      else
        warn(here, "is ignored, because it is not an object");
    }
  }

  static bool read_required(Schema& schema, const Value& value) {
    const auto* names = value.get_if<Array>();
    if (names == nullptr) return false;
    for (const Value& name : *names) {
      if (const auto* text = name.get_if<std::string>()) schema.required.push_back(*text);
    }
    return schema.required.size() == names->size();
  }

  void warn(std::string_view place, std::string_view text) {
    warnings_.push_back(fmt::format("{}: {} {}", file_, printable(place), text));
  }

  std::string_view file_;
  std::vector<std::string> warnings_;
};

}  // namespace

const Schema* Schema::property(std::string_view name) const {
  const auto found = properties.find(name);
  return found != properties.end() ? found->second.get() : nullptr;
}

Result<ParsedSchema> parse_schema(std::string_view text, const std::string& file) {
  const Result<Value> json = parse_json_document(text, file);
  KOINE_TRY(json);
  const auto* keywords = json->get_if<Table>();
  if (keywords == nullptr) return Failure{file + ": a schema must be one JSON object"};
  return SchemaReader(file).read_root(*keywords);
}

std::string member_path(std::string_view parent, std::string_view name) {
  constexpr std::size_t name_size_max = 300;
  return fmt::format("{}{}{}", parent, parent.empty() ? "" : ".", shortened(name, name_size_max));
}

}  // namespace koine::envelope
