#include "filter/selector_tokens.h"

#include <array>
#include <charconv>
#include <limits>

#include "filter/operands.h"

namespace koine::filter {
namespace {

constexpr std::array<std::string_view, 11> keywords{
    "AND", "BETWEEN", "ESCAPE", "FALSE", "IN", "IS", "LIKE", "NOT", "NULL", "OR", "TRUE"};

bool starts_identifier(char byte) {
  return is_letter(byte) || byte == '_' || byte == '$' || static_cast<unsigned char>(byte) >= 0x80;
}

bool is_hexadecimal(std::string_view text) { return spells(text.substr(0, 2), "0X"); }

/// A doubled quote stands for one.
Token scan_quoted(Token::Kind kind, std::string_view rest) {
  const char quote = rest.front() == '[' ? ']' : rest.front();
  std::string text;
  for (std::size_t at = 1; at < rest.size(); ++at) {
    if (rest[at] == quote) {
      ++at;
      if (at == rest.size() || rest[at] != quote) return {kind, at, std::move(text)};
    }
    text += rest[at];
  }
  return {Token::Kind::Unclosed, rest.size()};
}

Token scan_java_number(std::string_view rest) {
  std::size_t size = 1;
  for (; size < rest.size(); ++size) {
    const char byte = rest[size];
    const bool signs_exponent = (byte == '+' || byte == '-') && !is_hexadecimal(rest) &&
                                spells(rest.substr(size - 1, 1), "E");
    if (!is_digit(byte) && !is_letter(byte) && byte != '.' && !signs_exponent) break;
  }
  return {Token::Kind::Number, size, std::string(rest.substr(0, size))};
}

bool remove_suffix(std::string_view& text, std::string_view capital) {
  if (!spells(text.substr(text.size() - 1), capital)) return false;
  text.remove_suffix(1);
  return true;
}

template <typename Real>
Result<Property> read_approximate(std::string_view text, bool is_negative) {
  Real real = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, real);
  if (end != last) return Failure{"malformed number"};
  if (error != std::errc()) return Failure{"number out of range"};
  return Property{double{is_negative ? -real : real}};
}

Result<Property> read_exact(std::string_view text, bool is_negative) {
  remove_suffix(text, "L");
  int base = text.starts_with('0') ? 8 : 10;
  if (is_hexadecimal(text)) {
    base = 16;
    text.remove_prefix(2);
  }
  std::uint64_t magnitude = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, magnitude, base);
  if (text.empty() || end != last) return Failure{"malformed number"};
  // In the other bases Java lets a literal set the sign bit.
  const auto decimal_max =
      std::uint64_t{std::numeric_limits<std::int64_t>::max()} + (is_negative ? 1 : 0);
  if (error != std::errc() || (base == 10 && magnitude > decimal_max)) {
    return Failure{"integer overflow"};
  }
  return Property{static_cast<std::int64_t>(is_negative ? 0 - magnitude : magnitude)};
}

}  // namespace

Token scan_selector_token(std::string_view rest) {
  const char first = rest.front();
  if (first == '\'') return scan_quoted(Token::Kind::String, rest);
  if (first == '"') return scan_quoted(Token::Kind::Name, rest);
  if (is_digit(first) || (first == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    return scan_java_number(rest);
  }
  if (!starts_identifier(first)) return scan_symbol(rest, {"<>", "!=", "<=", ">="});
  Token word = scan_run(Token::Kind::Name, rest,
                        [](char byte) { return starts_identifier(byte) || is_digit(byte); });
  for (const std::string_view keyword : keywords) {
    if (spells(word.text, keyword)) return {Token::Kind::Symbol, word.size, std::string(keyword)};
  }
  return word;
}

Token scan_rule_token(std::string_view rest) {
  return rest.front() == '[' ? scan_quoted(Token::Kind::Name, rest) : scan_selector_token(rest);
}

Result<Property> read_java_number(std::string_view text, bool is_negative) {
  if (is_hexadecimal(text)) return read_exact(text, is_negative);
  if (remove_suffix(text, "F")) return read_approximate<float>(text, is_negative);
  if (remove_suffix(text, "D") || text.find_first_of(".eE") != std::string_view::npos) {
    return read_approximate<double>(text, is_negative);
  }
  return read_exact(text, is_negative);
}

}  // namespace koine::filter
