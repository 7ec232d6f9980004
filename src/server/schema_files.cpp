#include "server/schema_files.h"

#include <fmt/core.h>

#include "base/bytes.h"
#include "base/text.h"
#include "base/text_file.h"
#include "envelope/json_document.h"
#include "envelope/schema_registry.h"

namespace koine {
namespace {

constexpr std::size_t schema_file_size_max = 4 * mebibyte;

Result<Value> read_schema_file(const std::string& file) {
  const Result<std::string> text = read_text_file(file, schema_file_size_max);
  KOINE_TRY(text);
  Result<Value> schema = envelope::parse_json_document(*text, file);
  if (!schema || schema->get_if<Table>() != nullptr) return schema;
  return Failure{file + ": a schema must be one JSON object"};
}

}  // namespace

Result<Table> read_schema_files(const std::filesystem::path& registry) {
  const Result<std::string> text = read_text_file(registry, schema_file_size_max);
  KOINE_TRY(text);
  const auto files = envelope::parse_schema_registry(*text, registry);
  KOINE_TRY(files);
  Table schemas;
  for (const auto& [urn, name] : *files) {
    Result<Value> schema = read_schema_file(registry.parent_path() / name);
    if (!schema)
      return Failure{fmt::format("{} (the schema of {})", schema.error().message, in_quotes(urn))};
    schemas.push_back({urn, std::move(*schema)});
  }
  return schemas;
}

}  // namespace koine
