#include "doors/redis/multi_pop.h"

namespace koine::redis {

Parsed<MultiPop> read_multi_pop(Call& call, std::initializer_list<std::string_view> ends) {
  const bool blocks = call.command().has(flag::blocks);
  Arguments rest = call.from(blocks ? 2 : 1);
  const auto key_count = integer_argument(rest[0]);
  if (!key_count || *key_count < 1) return Refusal("ERR numkeys should be greater than 0");
  if (*key_count > std::ssize(rest) - 2) return syntax_error();
  MultiPop read{rest.subspan(1, *key_count)};
  rest = rest.subspan(1 + read.names.size());
  const auto end = choice_of(rest[0], ends);
  if (!end) return syntax_error();
  read.end = *end;
  if (rest.size() > 1) {
    if (rest.size() < 3 || !is_word(rest[1], "count")) return syntax_error();
    const auto count = integer_argument(rest[2]);
    if (!count || *count < 1) return Refusal("ERR count should be greater than 0");
    if (rest.size() > 3) return syntax_error();
    read.count = *count;
  }
  if (!blocks) return read;
  const auto timeout = timeout_argument(call[1]);
  KOINE_TRY(timeout);
  read.timeout = *timeout;
  return read;
}

}  // namespace koine::redis
