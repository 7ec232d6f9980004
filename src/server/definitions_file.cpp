#include "server/definitions_file.h"

#include <fmt/core.h>

#include "base/text_file.h"
#include "envelope/json_document.h"

namespace koine {

Result<Definitions> read_definitions_file(const std::string& file) {
  constexpr std::size_t json_size_max = 256 * mebibyte;
  const Result<std::string> text = read_text_file(file, json_size_max);
  KOINE_TRY(text);
  const Result<Value> json = envelope::parse_json_document(*text, file);
  KOINE_TRY(json);
  const auto* fields = json->get_if<Table>();
  if (fields == nullptr) return Failure{file + ": the file must hold one JSON object"};
  Result<Definitions> definitions = read_definitions(*fields);
  if (!definitions) return Failure{fmt::format("{}: {}", file, definitions.error().message)};
  definitions->file = file;
  for (const auto& [name, password] : std::exchange(definitions->passwords, {}))
    definitions->users.at(name).password = StoredPassword::in_memory(password);
  for (auto& [key, permissions] : std::exchange(definitions->grants, {})) {
    if (const auto user = definitions->users.find(key.user); user != definitions->users.end()) {
      user->second.permissions[key.host] = std::move(permissions);
      continue;
    }
    definitions->omissions.push_back(
        fmt::format("permissions of user '{}' in vhost '{}': the file does not define that user",
                    key.user, key.host));
  }
  return definitions;
}

}  // namespace koine
