#include "base/text_file.h"

#include <fmt/core.h>

#include <fstream>
#include <system_error>

#include "base/bytes.h"

namespace koine {

Result<std::string> read_text_file(const std::string& path, std::size_t size_max) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::string chunk(64 * kibibyte, '\0');
  while (file && text.size() <= size_max) {
    file.read(chunk.data(), static_cast<std::streamsize>(chunk.size()));
    text.append(chunk, 0, file.gcount());
  }
  if (!file.is_open() || file.bad()) {
    return Failure{fmt::format("cannot read {}: {}", path, std::generic_category().message(errno))};
  }
  if (text.size() > size_max) {
    return Failure{fmt::format("{} is larger than {} MiB", path, size_max / mebibyte)};
  }
  return text;
}

}  // namespace koine
