#include "wire/resp/parser.h"

#include <utility>

#include "wire/resp/numbers.h"
#include "wire/resp/words.h"

namespace koine::resp {
namespace {

/// A marker, a sign, 19 digits and the end of the line.
constexpr std::size_t header_size_max = 23;
constexpr std::size_t arguments_kept_max = 4096;

struct Header {
  /// 0 if it has not all arrived.
  std::size_t size = 0;
  std::optional<std::int64_t> number;
};

/// Requires: `input` starts with its marker.
Header read_header(ByteView input) {
  std::int64_t number = 0;
  std::size_t end = 1;
  for (; end < input.size() && end < 10 && input[end] >= '0' && input[end] <= '9'; ++end) {
    number = (10 * number) + (input[end] - '0');
  }
  if (end > 1 && end + 1 < input.size() && input[end] == '\r' && input[1] != '0') [[likely]] {
    return {end + 2, number};
  }
  end = input.substr(0, header_size_max).find('\r');
  if (end == ByteView::npos) return {input.size() < header_size_max ? 0 : header_size_max};
  if (end + 1 == input.size()) return {};
  return {end + 2, to_integer(input.substr(1, end - 1))};
}

}  // namespace

Parser::Outcome Parser::parse(ByteView input) {
  if (arguments_.capacity() > arguments_kept_max) arguments_ = std::vector<ByteView>();
  arguments_.clear();
  if (input.empty()) return NeedMore{};
  if (input.front() != '*') return parse_line(input);
  if (checked_size_ > 0) {
    Outcome outcome = parse_bulks(input);
    if (!std::holds_alternative<Request>(outcome)) return outcome;
    // The input may have moved since its first arguments were seen.
    arguments_.clear();
  }
  return parse_array(input);
}

Parser::Outcome Parser::parse_array(ByteView input) {
  const auto [size, count] = read_header(input);
  if (size == 0) return NeedMore{};
  if (!count || std::cmp_greater(*count, limits_.argument_count)) {
    return Malformed{"invalid multibulk length"};
  }
  checked_size_ = size;
  missing_count_ = std::max<std::int64_t>(*count, 0);
  return parse_bulks(input);
}

Parser::Outcome Parser::parse_bulks(ByteView input) {
  for (; missing_count_ > 0; --missing_count_) {
    const ByteView rest = input.substr(checked_size_);
    if (rest.empty()) return NeedMore{};
    if (rest.front() != '$') return Malformed{std::string("expected '$', got '") + rest[0] + "'"};
    const auto [size, length] = read_header(rest);
    if (size == 0) return NeedMore{};
    if (!length || *length < 0 || std::cmp_greater(*length, limits_.argument_size)) {
      return Malformed{"invalid bulk length"};
    }
    const std::size_t whole_size = size + *length + 2;
    if (checked_size_ + whole_size > limits_.request_size) return Malformed{"too big request"};
    if (rest.size() < whole_size) return NeedMore{};
    arguments_.emplace_back(rest.data() + size, *length);
    checked_size_ += whole_size;
  }
  return Request{arguments_, std::exchange(checked_size_, 0)};
}

Parser::Outcome Parser::parse_line(ByteView input) {
  const std::size_t end = input.substr(0, line_size_max).find('\n', checked_size_);
  if (end == ByteView::npos) {
    if (input.size() >= line_size_max) return Malformed{"too big inline request"};
    checked_size_ = input.size();
    return NeedMore{};
  }
  checked_size_ = 0;
  auto words = split_words(input.substr(0, end));
  if (!words) return Malformed{"unbalanced quotes in request"};
  words_ = std::move(*words);
  arguments_.assign(words_.begin(), words_.end());
  return Request{arguments_, end + 1};
}

}  // namespace koine::resp
