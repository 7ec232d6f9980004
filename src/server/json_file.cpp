#include "server/json_file.h"

#include "base/bytes.h"
#include "base/text_file.h"
#include "envelope/json_document.h"

namespace koine {

Result<Value> read_json_file(const std::string& path) {
  constexpr std::size_t json_size_max = 256 * mebibyte;
  const Result<std::string> text = read_text_file(path, json_size_max);
  KOINE_TRY(text);
  return envelope::parse_json_document(*text, path);
}

}  // namespace koine
