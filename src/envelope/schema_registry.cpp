#include "envelope/schema_registry.h"

#include <fmt/core.h>

#include <map>

#include "base/bytes.h"
#include "base/text.h"
#include "envelope/codec.h"
#include "envelope/json_document.h"

namespace koine::envelope {
namespace {

constexpr std::size_t schema_file_size_max = 4 * mebibyte;

/// By URN.
using SchemaFiles = std::map<std::string, std::string>;

template <typename T>
const T* registry_member(const Value& object, std::string_view name) {
  const auto* table = object.get_if<Table>();
  const Value* member = table != nullptr ? find_field(*table, name) : nullptr;
  return member != nullptr ? member->get_if<T>() : nullptr;
}

/// Trimmed, as a job's URN is.
std::string registry_text(const Value& entry, std::string_view name) {
  const auto* text = registry_member<std::string>(entry, name);
  return text != nullptr ? std::string(trimmed(*text)) : "";
}

Result<SchemaFiles> parse_schema_registry(std::string_view text, const std::string& file) {
  const Result<Value> json = parse_json_document(text, file);
  KOINE_TRY(json);
  const auto* entries = registry_member<Array>(*json, "schemas");
  if (entries == nullptr) {
    return Failure{file + R"(: a registry is {"schemas": [{"urn": ..., "schema": FILE}, ...]})"};
  }
  SchemaFiles files;
  for (std::size_t index = 0; index < entries->size(); ++index) {
    const std::string urn = registry_text((*entries)[index], "urn");
    const std::string schema = registry_text((*entries)[index], "schema");
    if (urn.empty() || schema.empty()) {
      return Failure{fmt::format("{}: schemas[{}] needs {}", file, index,
                                 urn.empty() ? "a `urn`" : "the name of a file as its `schema`")};
    }
    if (files.try_emplace(urn, schema).first->second != schema) {
      return Failure{fmt::format("{}: schemas[{}] gives {} a second schema; a URN has only one",
                                 file, index, in_quotes(urn))};
    }
  }
  return files;
}

}  // namespace

Result<void> for_each_schema(const std::string& registry, ReadFile& read_file,
                             const SchemaVisitor& visit) {
  const Result<std::string> listing = read_file(registry, schema_file_size_max);
  KOINE_TRY(listing);
  const Result<SchemaFiles> files = parse_schema_registry(*listing, registry);
  KOINE_TRY(files);
  const std::string folder = registry.substr(0, registry.rfind('/') + 1);
  for (const auto& [urn, name] : *files) {
    const std::string file = name.starts_with('/') ? name : folder + name;
    const Result<std::string> text = read_file(file, schema_file_size_max);
    const Result<void> taken = text ? visit(urn, file, *text) : text.error();
    if (!taken) {
      return Failure{fmt::format("{} (the schema of {} in {})", taken.error().message,
                                 in_quotes(urn), registry)};
    }
  }
  return {};
}

}  // namespace koine::envelope
