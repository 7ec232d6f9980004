#include "tools/operate/inline_schemas.h"

#include <fmt/core.h>

#include "base/text.h"
#include "base/text_file.h"
#include "envelope/schema.h"
#include "envelope/schema_registry.h"

namespace koine::operate {

Result<Json> inline_schemas(const std::filesystem::path& registry) {
  Json schemas = Json::object();
  const auto add = [&schemas](const std::string& urn, const std::string& file,
                              const std::string& text) -> Result<void> {
    const Result<envelope::ParsedSchema> parsed = envelope::parse_schema(text, file);
    KOINE_TRY(parsed);
    for (const std::string& warning : parsed->warnings) {
      fmt::print(stderr, "koine: {}\n", printable(warning));
    }
    schemas[urn] = Json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
    return {};
  };
  KOINE_TRY(envelope::for_each_schema(registry, read_text_file, add));
  return schemas;
}

}  // namespace koine::operate
