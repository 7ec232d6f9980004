#include <fmt/core.h>

#include "base/text_file.h"
#include "envelope/schema_registry.h"
#include "envelope/sensitive_fields.h"
#include "envelope/violations.h"
#include "koine/schemas.h"
#include "sdk/transport/fault.h"
#include "sdk/transport/warning.h"

namespace koine::sdk {
namespace {

using envelope::JsonText;

Result<std::string> encrypted(JsonText value, const Cipher& cipher) try {
  std::string json;
  if (envelope::append_json_string(json, cipher.encrypt(envelope::sorted_json(value)))) return json;
  return Failure{"cannot be encrypted: the cipher must give UTF-8 text"};
} catch (const std::exception& error) {
  return Failure{fmt::format("cannot be encrypted: {}", error.what())};
}

Result<std::string> decrypted(JsonText value, const Cipher& cipher) try {
  // What is no string was never encrypted.
  if (!value.is_string()) return std::string(value.text);
  std::string plain = cipher.decrypt(value.as_string());
  envelope::JsonScanner scanner(plain);
  scanner.value();
  if (!scanner.finish()) return Failure{"does not decrypt to JSON"};
  return plain;
} catch (const std::exception& error) {
  return Failure{fmt::format("cannot be decrypted: {}", error.what())};
}

class Registry final : public Schemas {
 public:
  explicit Registry(const std::filesystem::path& file) {
    const auto add = [this](const std::string& urn, const std::string& its_file,
                            const std::string& text) -> Result<void> {
      Result<envelope::ParsedSchema> parsed = envelope::parse_schema(text, its_file);
      KOINE_TRY(parsed);
      for (const std::string& warning : parsed->warnings) write_warning(warning);
      by_urn_.emplace(urn, std::move(parsed->schema));
      return {};
    };
    or_throw(envelope::for_each_schema(file, read_text_file, add));
  }

  std::vector<std::string> violations(std::string_view urn, std::string_view data) const override {
    const auto found = by_urn_.find(urn);
    if (found == by_urn_.end()) return {};
    return or_throw(envelope::find_violations(found->second, data));
  }

  std::string protect(std::string_view urn, std::string_view data,
                      const Cipher& cipher) const override {
    return replace(urn, data, [&](JsonText value) { return encrypted(value, cipher); });
  }

  std::string unprotect(std::string_view urn, std::string_view data,
                        const Cipher& cipher) const override {
    return replace(urn, data, [&](JsonText value) { return decrypted(value, cipher); });
  }

  std::string mask(std::string_view urn, std::string_view data) const override {
    return replace(urn, data, envelope::masked_json);
  }

 private:
  std::string replace(std::string_view urn, std::string_view data,
                      const envelope::Replacement& replacement) const {
    const auto found = by_urn_.find(urn);
    if (found == by_urn_.end()) return std::string(data);
    return or_throw(envelope::replace_sensitive(found->second, data, replacement));
  }

  StringMap<envelope::Schema> by_urn_;
};

}  // namespace

std::shared_ptr<Schemas> load_schemas(const std::filesystem::path& registry) {
  return std::make_shared<Registry>(registry);
}

}  // namespace koine::sdk
