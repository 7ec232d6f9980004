#include "doors/redis/scan.h"

#include "base/text.h"

namespace koine::redis {

Parsed<Scan> Scan::read(Call& call, std::size_t first) {
  Scan scan(call.time_max());
  const auto cursor = parse_integer<std::uint64_t>(call[first]);
  if (!cursor) return Refusal("ERR invalid cursor");
  scan.cursor_ = *cursor;
  for (std::size_t index = first + 1; index < call.size(); index += 2) {
    if (index + 1 == call.size()) return syntax_error();
    const ByteView value = call[index + 1];
    if (is_word(call[index], "count")) {
      const auto count = integer_argument(value);
      KOINE_TRY(count);
      if (*count < 1) return syntax_error();
      scan.count_ = *count;
    } else if (is_word(call[index], "match")) {
      scan.pattern_ = value;
    } else if (is_word(call[index], "type") && call.command().name == "scan") {
      scan.type_ = value;
    } else {
      return syntax_error();
    }
  }
  return scan;
}

void Scan::add(ByteView name) {
  if (globber_.matches(pattern_, name)) names_.push_back(name);
}

void Scan::add(ByteView name, std::string value) {
  add(name);
  if (values_.size() < names_.size()) values_.push_back(std::move(value));
}

Outcome Scan::finish(resp::Reply& reply, std::uint64_t next_cursor) const {
  reply.array(2);
  reply.bulk(std::to_string(next_cursor));
  reply.array(names_.size() + values_.size());
  for (std::size_t index = 0; index < names_.size(); ++index) {
    reply.bulk(names_[index]);
    if (!values_.empty()) reply.bulk(values_[index]);
  }
  return globber_.check();
}

}  // namespace koine::redis
