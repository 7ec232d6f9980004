#include "server/ready_file.h"

#include <filesystem>
#include <fstream>

namespace koine {

Result<void> write_ready_file(const std::string& path, const std::vector<OpenListener>& listeners) {
  // The names are the doors' own, so none needs escaping.
  std::string json;
  for (const OpenListener& listener : listeners) {
    json += fmt::format("{}\"{}\": {}", json.empty() ? "" : ", ", listener.name, listener.port);
  }
  const std::string unfinished = path + ".new";
  std::ofstream file(unfinished);
  file << '{' << json << "}\n";
  file.close();
  std::error_code error(file ? 0 : errno, std::generic_category());
  if (!error) std::filesystem::rename(unfinished, path, error);
  if (error) return Failure{fmt::format("cannot write {}: {}", path, error.message())};
  return {};
}

Result<void> remove_ready_file(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::exists(path, error)) return {};
  if (!std::filesystem::is_regular_file(path, error)) {
    return Failure{fmt::format("cannot replace {} with the ready file: it is no plain file", path)};
  }
  std::filesystem::remove(path, error);
  if (error) return Failure{fmt::format("cannot remove {}: {}", path, error.message())};
  return {};
}

}  // namespace koine
