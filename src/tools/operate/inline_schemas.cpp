#include "tools/operate/inline_schemas.h"

#include <fmt/core.h>

#include "base/bytes.h"
#include "base/text.h"
#include "base/text_file.h"
#include "envelope/schema.h"
#include "envelope/schema_registry.h"

namespace koine::operate {
namespace {

constexpr std::size_t schema_file_size_max = 4 * mebibyte;

Result<Json> read_inline_schema(const std::string& file) {
  const Result<std::string> text = read_text_file(file, schema_file_size_max);
  KOINE_TRY(text);
  const Result<envelope::ParsedSchema> parsed = envelope::parse_schema(*text, file);
  KOINE_TRY(parsed);
  for (const std::string& warning : parsed->warnings) {
    fmt::print(stderr, "koine: {}\n", printable(warning));
  }
  return Json::parse(*text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
}

}  // namespace

Result<Json> inline_schemas(const std::filesystem::path& registry) {
  const Result<std::string> text = read_text_file(registry, schema_file_size_max);
  KOINE_TRY(text);
  const Result<envelope::SchemaFiles> files = envelope::parse_schema_registry(*text, registry);
  KOINE_TRY(files);
  Json schemas = Json::object();
  for (const auto& [urn, file] : *files) {
    Result<Json> schema = read_inline_schema(registry.parent_path() / file);
    if (!schema) {
      return Failure{fmt::format("{} (the schema of {} in {})", schema.error().message,
                                 in_quotes(urn), registry.string())};
    }
    schemas[urn] = std::move(*schema);
  }
  return schemas;
}

}  // namespace koine::operate
