#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "koine/cipher.h"

namespace koine::sdk {

/// A JSON Schema for the data of each URN. Data of any other URN passes unchanged. All `data` here
/// is the text of a JSON object. Any thread may call it.
class Schemas {
 public:
  virtual ~Schemas() = default;

  /// Each as `path: code`, such as `amount: below_minimum`.
  [[nodiscard]] virtual std::vector<std::string> violations(std::string_view urn,
                                                            std::string_view data) const = 0;

  /// `data` with its sensitive fields encrypted.
  [[nodiscard]] virtual std::string protect(std::string_view urn, std::string_view data,
                                            const Cipher& cipher) const = 0;
  [[nodiscard]] virtual std::string unprotect(std::string_view urn, std::string_view data,
                                              const Cipher& cipher) const = 0;
  /// `data` with its sensitive fields hidden, for a log.
  [[nodiscard]] virtual std::string mask(std::string_view urn, std::string_view data) const = 0;
};

/// Reads a BabelQueue `registry.json` and the schemas that it names.
[[nodiscard]] std::shared_ptr<Schemas> load_schemas(const std::filesystem::path& registry);

}  // namespace koine::sdk
