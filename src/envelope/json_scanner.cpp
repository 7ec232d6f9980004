#include "envelope/json_scanner.h"

#include <fmt/core.h>

#include <bit>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <iterator>
#include <limits>
#include <tuple>
#include <utility>

#include "base/text.h"
#include "base/utf8.h"

namespace koine::envelope {
namespace {

constexpr std::string_view malformed_json = "it is not JSON";

constexpr bool is_json_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_high_surrogate(char32_t unit) { return unit >= 0xD800 && unit < 0xDC00; }
constexpr bool is_low_surrogate(char32_t unit) { return unit >= 0xDC00 && unit < 0xE000; }

constexpr bool is_plain(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return byte >= 0x20 && byte < 0x80 && c != '"' && c != '\\';
}

/// Passes the ASCII that stands for itself in a string, eight bytes at a time.
[[gnu::always_inline]] inline const char* pass_plain(const char* at, const char* end) {
  constexpr std::uint64_t ones = 0x0101010101010101;
  for (; end - at >= 8; at += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, at, sizeof word);
    boost::endian::little_to_native_inplace(word);
    // A byte's top bit is set by being above ASCII, or by the borrow of one that is below a space
    // or equal to either mark. A borrow can spoil only later bytes.
    const std::uint64_t special = (word | (word - ones * ' ') | ((word ^ (ones * '"')) - ones) |
                                   ((word ^ (ones * '\\')) - ones)) &
                                  (ones * 0x80);
    if (special != 0) return at + std::countr_zero(special) / 8;
  }
  while (at != end && is_plain(*at)) ++at;
  return at;
}

bool pass_character(const char*& at, const char* end) {
  namespace utf = boost::locale::utf;
  const utf::code_point decoded = utf::utf_traits<char>::decode(at, end);
  return decoded != utf::illegal && decoded != utf::incomplete;
}

/// Takes a `\uXXXX` off the front.
std::optional<char32_t> take_code_unit(std::string_view& text) {
  if (text.size() < 6 || !text.starts_with("\\u")) return std::nullopt;
  std::uint16_t unit = 0;
  if (std::from_chars(text.data() + 2, text.data() + 6, unit, 16).ptr != text.data() + 6) {
    return std::nullopt;
  }
  text.remove_prefix(6);
  return unit;
}

/// Takes an escape off the front, or both halves of a pair. Half a pair is given as it is.
std::optional<char32_t> take_escape(std::string_view& text) {
  constexpr std::string_view letters = "\"\\/bfnrt";
  constexpr std::string_view meanings = "\"\\/\b\f\n\r\t";
  if (text.size() < 2) return std::nullopt;
  if (const std::size_t index = letters.find(text[1]); index != std::string_view::npos) {
    text.remove_prefix(2);
    return meanings[index];
  }
  const std::optional<char32_t> first = take_code_unit(text);
  if (!first || !is_high_surrogate(*first)) return first;
  std::string_view rest = text;
  const std::optional<char32_t> second = take_code_unit(rest);
  if (!second || !is_low_surrogate(*second)) return first;
  text = rest;
  return 0x10000 + ((*first - 0xD800) << 10) + (*second - 0xDC00);
}

bool is_surrogate(char32_t unit) { return is_high_surrogate(unit) || is_low_surrogate(unit); }

/// `from_chars` reports a number that is too small as it does one that is too large.
[[gnu::noinline]] bool is_infinite(std::string_view number) {
  double value = 0;
  if (std::from_chars(number.data(), number.data() + number.size(), value).ec == std::errc()) {
    return false;
  }
  static const locale_t plain_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  return std::isinf(strtod_l(std::string(number).c_str(), nullptr, plain_locale));
}

}  // namespace

std::optional<std::int64_t> JsonText::as_integer() const {
  // `from_chars` is slow, and needed only for what is long enough to overflow.
  if (text.size() > std::numeric_limits<std::int64_t>::digits10)
    return parse_integer<std::int64_t>(text);
  const bool is_negative = text.front() == '-';
  std::int64_t number = 0;
  for (const char c : text.substr(is_negative ? 1 : 0)) {
    if (!is_digit(c)) return std::nullopt;
    number = number * 10 + (c - '0');
  }
  return is_negative ? -number : number;
}

[[gnu::noinline]] std::string JsonText::as_string() const {
  std::string_view rest = text.substr(1, text.size() - 2);
  std::size_t escape = rest.find('\\');
  std::string plain(rest.substr(0, escape));
  while (escape != std::string_view::npos) {
    rest.remove_prefix(escape);
    const char32_t character = *take_escape(rest);
    boost::locale::utf::utf_traits<char>::encode(is_surrogate(character) ? 0xFFFD : character,
                                                 std::back_inserter(plain));
    escape = rest.find('\\');
    plain += rest.substr(0, escape);
  }
  return plain;
}

[[gnu::always_inline]] inline char JsonScanner::peek() {
  return at_ != end_ && *at_ > ' ' ? *at_ : peek_past_white_space();
}

[[gnu::noinline]] char JsonScanner::peek_past_white_space() {
  for (; at_ != end_; ++at_) {
    if (!is_json_space(*at_)) return *at_;
    seen.white_space = true;
  }
  return '\0';
}

bool JsonScanner::fail(std::string_view fault) {
  if (fault_.empty()) fault_ = fault;
  at_ = end_;
  return false;
}

bool JsonScanner::enter(char opening) {
  if (peek() != opening) return false;
  if (++depth_ > json_depth_max) return fail("it nests more than 1000 deep");
  ++at_;
  is_first_ = true;
  return true;
}

[[gnu::always_inline]] inline bool JsonScanner::has_next(char closing) {
  const char next = peek();
  const bool is_first = std::exchange(is_first_, false);
  if (next == closing) {
    ++at_;
    --depth_;
    return false;
  }
  if (is_first) return true;
  if (next != ',') return fail(malformed_json);
  ++at_;
  return true;
}

[[gnu::noinline]] std::optional<std::string_view> JsonScanner::next_name() {
  if (!has_next('}')) return std::nullopt;
  if (peek() != '"') fail(malformed_json);
  const char* const start = at_;
  const bool is_escaped = fault_.empty() && pass_string();
  const std::string_view quoted(start, at_);
  if (peek() != ':') {
    fail(malformed_json);
    return std::nullopt;
  }
  ++at_;
  if (!is_escaped) return std::string_view(start + 1, quoted.size() - 2);
  return unescaped_name_ = JsonText{quoted}.as_string();
}

bool JsonScanner::next_element() { return has_next(']'); }

bool JsonScanner::read_string(std::string& into) {
  if (peek() != '"') return false;
  const char* const start = at_;
  const bool is_escaped = pass_string();
  if (!fault_.empty()) return false;
  if (is_escaped)
    into = JsonText{{start, at_}}.as_string();
  else
    into.assign(start + 1, at_ - start - 2);
  return true;
}

JsonText JsonScanner::value() {
  std::ignore = peek();
  const char* const start = at_;
  pass_value();
  return {fault_.empty() ? std::string_view(start, at_) : "null"};
}

bool JsonScanner::finish() {
  std::ignore = peek();
  return at_ == end_ ? fault_.empty() : fail("something follows its JSON");
}

[[gnu::noinline]] void JsonScanner::pass_value() {
  switch (peek()) {
    case '"': pass_string(); break;
    case '{':
      if (!enter_object()) break;
      while (has_next('}')) {
        if (peek() == '"')
          pass_string();
        else
          fail(malformed_json);
        if (peek() == ':')
          ++at_;
        else
          fail(malformed_json);
        pass_value();
      }
      break;
    case '[':
      if (!enter_array()) break;
      while (next_element()) pass_value();
      break;
    case 't': pass_word("true"); break;
    case 'f': pass_word("false"); break;
    case 'n': pass_word("null"); break;
    default: pass_number();
  }
}

[[gnu::always_inline]] inline bool JsonScanner::pass_string() {
  at_ = pass_plain(at_ + 1, end_);
  if (at_ == end_ || *at_ != '"') return pass_rest_of_string();
  ++at_;
  return false;
}

[[gnu::noinline]] bool JsonScanner::pass_rest_of_string() {
  bool is_escaped = false;
  while ((at_ = pass_plain(at_, end_)) != end_) {
    if (*at_ == '"') {
      ++at_;
      return is_escaped;
    }
    if (*at_ == '\\') {
      is_escaped = true;
      pass_escape();
    } else if (static_cast<unsigned char>(*at_) < ' ') {
      break;
    } else if (!pass_character(at_, end_)) {
      return fail("it is not UTF-8");
    }
  }
  return fail(malformed_json);
}

void JsonScanner::pass_escape() {
  std::string_view rest(at_, end_);
  const std::optional<char32_t> character = take_escape(rest);
  at_ = rest.data();
  if (!character)
    fail(malformed_json);
  else if (is_surrogate(*character))
    seen.lone_surrogate = true;
}

bool JsonScanner::pass_digits() {
  const char* const start = at_;
  const char* at = start;
  while (at != end_ && is_digit(*at)) ++at;
  at_ = at;
  return at_ != start || fail(malformed_json);
}

[[gnu::flatten]] void JsonScanner::pass_number() {
  const auto take = [this](char one, char other) {
    const bool is_next = at_ != end_ && (*at_ == one || *at_ == other);
    at_ += static_cast<int>(is_next);
    return is_next;
  };
  const char* const start = at_;
  take('-', '-');
  if (!take('0', '0') && !pass_digits()) return;
  if (take('.', '.') && !pass_digits()) return;
  const bool has_exponent = take('e', 'E');
  if (has_exponent) {
    take('+', '-');
    if (!pass_digits()) return;
  }
  const bool may_overflow =
      has_exponent || at_ - start > std::numeric_limits<double>::max_exponent10;
  if (may_overflow && is_infinite({start, at_})) seen.infinite_number = true;
}

void JsonScanner::pass_word(std::string_view word) {
  if (std::string_view(at_, end_).starts_with(word))
    at_ += word.size();
  else
    fail(malformed_json);
}

bool append_json_string(std::string& json, std::string_view text) {
  constexpr std::string_view meanings = "\"\\\b\f\n\r\t";
  constexpr std::string_view letters = "\"\\bfnrt";
  json += '"';
  const char* const end = text.data() + text.size();
  const char* copied = text.data();
  for (const char* at = copied; (at = pass_plain(at, end)) != end;) {
    if (static_cast<unsigned char>(*at) >= 0x80) {
      if (!pass_character(at, end)) return false;
      continue;
    }
    json.append(copied, at - copied);
    if (const std::size_t index = meanings.find(*at); index != std::string_view::npos) {
      json += {'\\', letters[index]};
    } else {
      json += fmt::format("\\u{:04x}", static_cast<int>(*at));
    }
    copied = ++at;
  }
  json.append(copied, end - copied);
  json += '"';
  return true;
}

[[gnu::noinline]] void append_compact(std::string& json, std::string_view value) {
  bool is_in_string = false;
  for (std::size_t i = 0; i < value.size(); ++i) {
    if (!is_in_string && is_json_space(value[i])) continue;
    json += value[i];
    if (value[i] == '"')
      is_in_string = !is_in_string;
    else if (value[i] == '\\')
      json += value[++i];
  }
}

}  // namespace koine::envelope
