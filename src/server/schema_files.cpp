#include "server/schema_files.h"

#include "base/text_file.h"
#include "envelope/json_document.h"
#include "envelope/schema_registry.h"

namespace koine {

Result<Table> read_schema_files(const std::filesystem::path& registry) {
  Table schemas;
  const auto add = [&schemas](const std::string& urn, const std::string& file,
                              const std::string& text) -> Result<void> {
    Result<Value> schema = envelope::parse_json_document(text, file);
    KOINE_TRY(schema);
    if (schema->get_if<Table>() == nullptr)
      return Failure{file + ": a schema must be one JSON object"};
    schemas.push_back({urn, std::move(*schema)});
    return {};
  };
  KOINE_TRY(envelope::for_each_schema(registry, read_text_file, add));
  return schemas;
}

}  // namespace koine
