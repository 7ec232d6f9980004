#include "envelope/poison_record.h"

#include <fmt/core.h>

#include "base/base64.h"
#include "envelope/json_scanner.h"

namespace koine::envelope {
namespace {

/// The start of an object that holds all of `body` and is ready for one more member.
std::string opened_record(ByteView body) {
  JsonScanner json(body);
  bool can_splice = json.enter_object();
  bool is_empty = true;
  while (can_splice) {
    const std::optional<std::string_view> name = json.next_name();
    if (!name) break;
    is_empty = false;
    can_splice = *name != "dead_letter";
    json.value();
  }
  if (can_splice && json.finish() && !json.seen.lone_surrogate) {
    const std::string_view object = trimmed(body);
    return is_empty ? "{" : fmt::format("{},", object.substr(0, object.size() - 1));
  }
  if (std::string wrapper = R"({"raw":)"; append_json_string(wrapper, body)) return wrapper + ',';
  return fmt::format(R"({{"raw":"{}","raw_encoding":"base64",)", encode_base64(body));
}

}  // namespace

Result<std::string> poison_record(ByteView body, const DeadLetter& dead_letter) {
  const Result<std::string> block = encode(dead_letter);
  KOINE_TRY(block);
  return fmt::format(R"({}"dead_letter":{}}})", opened_record(body), *block);
}

}  // namespace koine::envelope
