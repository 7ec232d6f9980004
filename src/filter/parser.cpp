#include "filter/parser.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace koine::filter {
namespace {

constexpr std::size_t quoted_token_size_max = 40;

template <typename T>
std::uint32_t append(std::vector<T>& items, T item) {
  items.push_back(std::move(item));
  return static_cast<std::uint32_t>(items.size() - 1);
}

}  // namespace

Token scan_run(Token::Kind kind, std::string_view rest, bool (*continues)(char)) {
  std::size_t size = 1;
  while (size < rest.size() && continues(rest[size])) ++size;
  return {kind, size, std::string(rest.substr(0, size))};
}

Token scan_symbol(std::string_view rest, std::initializer_list<std::string_view> pairs) {
  const bool is_pair = std::ranges::find(pairs, rest.substr(0, 2)) != pairs.end();
  const bool is_ascii = static_cast<unsigned char>(rest.front()) < 0x80;
  const std::size_t character_size = is_ascii ? 1 : first_character_size(rest);
  const std::size_t size = is_pair ? 2 : character_size;
  return {Token::Kind::Symbol, size, std::string(rest.substr(0, size))};
}

Parser::Parser(FilterSource source, Lexicon lexicon)
    : program_{.source = std::move(source)}, lexicon_(lexicon) {
  take();
}

Token Parser::take() {
  Token taken = std::exchange(next_, {});
  if (failure_) return taken;
  const std::string_view text = program_.source.text;
  offset_ =
      std::min(text.find_first_not_of(lexicon_.white_space, offset_ + taken.size), text.size());
  if (offset_ < text.size()) next_ = lexicon_.scan(text.substr(offset_));
  return taken;
}

Token Parser::take(Token::Kind kind) {
  if (next_.kind != kind) fail_as_unexpected();
  return take();
}

bool Parser::accept(std::string_view symbol) {
  if (next_.kind != Token::Kind::Symbol || next_.text != symbol) return false;
  take();
  return true;
}

void Parser::expect(std::string_view symbol) {
  if (!accept(symbol)) fail_as_unexpected();
}

Node Parser::name_node(Name name) {
  std::vector<Name>& names = program_.names;
  const auto place = static_cast<std::uint32_t>(std::ranges::find(names, name) - names.begin());
  if (place == names.size()) names.push_back(std::move(name));
  return {.op = Operator::Name, .place = place};
}

Node Parser::string_node(std::string text) {
  return {.op = Operator::String, .place = append(program_.strings, std::move(text))};
}

Node Parser::like_node(Node subject, LikePattern pattern) {
  Node node = make_node(Operator::Like, std::move(subject));
  node.place = append(program_.patterns, std::move(pattern));
  return node;
}

void Parser::fail(std::string_view what, std::size_t offset) {
  if (!failure_) failure_ = Failure{fmt::format("{} at offset {}", what, offset)};
  next_ = {};
}

void Parser::fail_as_unexpected() {
  if (next_.kind == Token::Kind::End) {
    fail("syntax error, unexpected end of expression", offset_);
  } else if (next_.kind == Token::Kind::Unclosed) {
    fail("syntax error, unclosed quote", offset_);
  } else {
    const auto spelling = std::string_view(program_.source.text).substr(offset_, next_.size);
    fail(fmt::format("syntax error, unexpected '{}'",
                     printable(shortened(spelling, quoted_token_size_max))),
         offset_);
  }
}

void Parser::fail_as_too_deep(std::size_t offset) {
  fail(fmt::format("nesting deeper than {} levels", filter_depth_max), offset);
}

Result<Program> Parser::finish(Node root) {
  take(Token::Kind::End);
  if (failure_) return *failure_;
  program_.root = std::move(root);
  return std::move(program_);
}

}  // namespace koine::filter
