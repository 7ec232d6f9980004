#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <string>

#include "doors/redis/lua/budget.h"
#include "doors/redis/lua/json.h"

namespace koine::redis::lua {
namespace {

constexpr int json_depth_max = 1000;

void append_utf8(std::string& out, std::uint32_t code) {
  if (code < 0x80) {
    out.push_back(static_cast<char>(code));
    return;
  }
  int following = 1;
  if (code >= 0x800) following = code < 0x10000 ? 2 : 3;
  out += static_cast<char>((0xff80U >> following) | (code >> (6 * following)));
  while (following-- > 0) out += static_cast<char>(0x80 | ((code >> (6 * following)) & 0x3f));
}

class JsonDecoder {
 public:
  JsonDecoder(lua_State* state, const JsonSettings& settings, std::string_view text)
      : state_(state), budget_(Budget::of(state)), settings_(settings), text_(text) {}

  void push_document() {
    advance();
    push_value(0);
    advance();
    require(Token::End, "the end");
  }

 private:
  enum class Token : std::uint8_t {
    ObjectBegin,
    ObjectEnd,
    ArrayBegin,
    ArrayEnd,
    Colon,
    Comma,
    String,
    Number,
    Boolean,
    Null,
    End,
    Invalid,
  };

  [[noreturn]] void refuse(std::string_view expected) {
    static constexpr std::array<std::string_view, 11> names{
        "T_OBJ_BEGIN", "T_OBJ_END", "T_ARR_BEGIN", "T_ARR_END", "T_COLON", "T_COMMA",
        "T_STRING",    "T_NUMBER",  "T_BOOLEAN",   "T_NULL",    "T_END",
    };
    const std::string_view found =
        token_ == Token::Invalid ? problem_ : names[static_cast<std::size_t>(token_)];
    fail(state_,
         fmt::format("Expected {} but found {} at character {}", expected, found, start_ + 1));
  }

  void require(Token token, std::string_view expected) {
    if (token_ != token) refuse(expected);
  }

  void push_value(int depth) {
    budget_.check_time(state_);
    switch (token_) {
      case Token::String: push_text(state_, string_); break;
      case Token::Number: lua_pushnumber(state_, number_); break;
      case Token::Boolean: lua_pushboolean(state_, text_[start_] == 't' ? 1 : 0); break;
      case Token::Null: lua_pushlightuserdata(state_, nullptr); break;
      case Token::ObjectBegin: push_object(depth + 1); break;
      case Token::ArrayBegin: push_array(depth + 1); break;
      default: refuse("value");
    }
  }

  void open_table(int depth) {
    if (depth > std::min(settings_.decode_depth_max, json_depth_max) ||
        lua_checkstack(state_, 4) == 0)
      fail(state_,
           fmt::format("Found too many nested data structures ({}) at character {}", depth, at_));
    lua_newtable(state_);
    advance();
  }

  void push_object(int depth) {
    open_table(depth);
    if (token_ == Token::ObjectEnd) return;
    for (;; advance()) {
      require(Token::String, "object key string");
      push_text(state_, string_);
      advance();
      require(Token::Colon, "colon");
      advance();
      push_value(depth);
      lua_rawset(state_, -3);
      advance();
      if (token_ == Token::ObjectEnd) return;
      require(Token::Comma, "comma or object end");
    }
  }

  void push_array(int depth) {
    open_table(depth);
    if (token_ == Token::ArrayEnd) return;
    for (int index = 1;; ++index, advance()) {
      push_value(depth);
      lua_rawseti(state_, -2, index);
      advance();
      if (token_ == Token::ArrayEnd) return;
      require(Token::Comma, "comma or array end");
    }
  }

  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }

  bool skip(std::string_view word) {
    const bool is_there = text_.substr(at_).starts_with(word);
    if (is_there) at_ += word.size();
    return is_there;
  }

  void advance() {
    while (peek() == ' ' || peek() == '\t' || peek() == '\n' || peek() == '\r') ++at_;
    start_ = at_;
    token_ = read_token();
  }

  Token invalid(std::string_view problem) {
    problem_ = problem;
    start_ = at_;
    return Token::Invalid;
  }

  Token read_token() {
    // In the order of `Token`.
    constexpr std::string_view marks = "{}[]:,";
    const char first = peek();
    if (first == '\0') return Token::End;
    if (first == '"') return read_string();
    if (const std::size_t mark = marks.find(first); mark != std::string_view::npos) {
      ++at_;
      return static_cast<Token>(mark);
    }
    if (first == '-' || (first >= '0' && first <= '9')) return read_number();
    if (skip("true") || skip("false")) return Token::Boolean;
    if (skip("null")) return Token::Null;
    if (settings_.decodes_invalid_numbers != 0 && is_invalid_number()) return read_number();
    return invalid("invalid token");
  }

  /// Whether C would read a number here that JSON does not have.
  [[nodiscard]] bool is_invalid_number() const {
    if (peek() == '+') return true;
    const std::size_t sign = peek() == '-' ? 1 : 0;
    const char second = peek(sign + 1);
    if (peek(sign) == '0')
      return second == 'x' || second == 'X' || (second >= '0' && second <= '9');
    const char* const word = text_.data() + at_ + sign;
    return strncasecmp(word, "inf", 3) == 0 || strncasecmp(word, "nan", 3) == 0;
  }

  Token read_number() {
    if (settings_.decodes_invalid_numbers == 0 && is_invalid_number())
      return invalid("invalid number");
    const char* const first = text_.data() + at_;
    char* last = nullptr;
    number_ = std::strtod(first, &last);
    if (last == first) return invalid("invalid number");
    at_ += last - first;
    return Token::Number;
  }

  Token read_string() {
    constexpr std::string_view letters = "\"\\/btnfr";
    constexpr std::string_view meanings = "\"\\/\b\t\n\f\r";
    string_.clear();
    for (++at_; peek() != '"';) {
      if (peek() == '\0') return invalid("unexpected end of string");
      if (peek() != '\\') {
        string_ += text_[at_++];
      } else if (peek(1) == 'u') {
        if (!read_unicode_escape()) return invalid("invalid unicode escape code");
      } else {
        const std::size_t letter = letters.find(peek(1));
        if (letter == std::string_view::npos) return invalid("invalid escape code");
        string_ += meanings[letter];
        at_ += 2;
      }
    }
    ++at_;
    return Token::String;
  }

  [[nodiscard]] std::optional<std::uint32_t> code_unit_at(std::size_t at) const {
    const std::string_view escape = text_.substr(at, 6);
    if (escape.size() < 6 || !escape.starts_with("\\u")) return std::nullopt;
    std::uint32_t unit = 0;
    const char* const last = escape.data() + escape.size();
    if (std::from_chars(escape.data() + 2, last, unit, 16).ptr != last) return std::nullopt;
    return unit;
  }

  bool read_unicode_escape() {
    std::optional<std::uint32_t> code = code_unit_at(at_);
    if (!code || (*code & 0xfc00) == 0xdc00) return false;
    if ((*code & 0xfc00) == 0xd800) {
      const std::optional<std::uint32_t> low = code_unit_at(at_ + 6);
      if (!low || (*low & 0xfc00) != 0xdc00) return false;
      code = 0x10000 + ((*code & 0x3ff) << 10) + (*low & 0x3ff);
      at_ += 6;
    }
    at_ += 6;
    append_utf8(string_, *code);
    return true;
  }

  lua_State* state_;
  Budget& budget_;
  const JsonSettings& settings_;
  std::string_view text_;
  std::size_t at_ = 0;

  // The last token that was read.
  Token token_ = Token::End;
  std::size_t start_ = 0;
  std::string string_;
  double number_ = 0;
  std::string_view problem_;
};

}  // namespace

void decode_json(lua_State* state, const JsonSettings& settings, std::string_view text) {
  if (text.size() >= 2 && (text[0] == '\0' || text[1] == '\0'))
    fail(state, "JSON parser does not support UTF-16 or UTF-32");
  JsonDecoder(state, settings, text).push_document();
}

}  // namespace koine::redis::lua
