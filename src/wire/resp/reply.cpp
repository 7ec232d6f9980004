#include "wire/resp/reply.h"

#include <algorithm>
#include <charconv>

#include "wire/resp/numbers.h"

namespace koine::resp {

void Reply::header(char marker, std::int64_t number) {
  constexpr std::size_t digits_max = 20;
  char* const start = out_.reserve(digits_max + 3);
  *start = marker;
  char* end = std::to_chars(start + 1, start + 1 + digits_max, number).ptr;
  *end++ = '\r';
  *end++ = '\n';
  out_.extend(end - start);
}

void Reply::line(char marker, std::string_view text) {
  out_.put(marker);
  std::ranges::replace_copy_if(
      text, out_.extend(text.size()), [](char it) { return it == '\r' || it == '\n'; }, ' ');
  out_.append("\r\n");
}

void Reply::bulk(ByteView bytes) {
  if (is_too_large()) return;
  header('$', std::ssize(bytes));
  out_.append(bytes);
  out_.append("\r\n");
}

void Reply::real(double value) { is_resp3() ? line(',', to_text(value)) : bulk(to_text(value)); }

void Reply::verbatim(std::string_view text) {
  constexpr std::string_view kind = "txt:";
  if (!is_resp3()) {
    bulk(text);
    return;
  }
  header('=', std::ssize(kind) + std::ssize(text));
  out_.append(kind);
  out_.append(text);
  out_.append("\r\n");
}

void Reply::wrap_in_array(std::size_t mark, std::size_t count) {
  out_.insert(mark, "*" + std::to_string(count) + "\r\n");
}

}  // namespace koine::resp
