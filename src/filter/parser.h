#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "filter/program.h"

namespace koine::filter {

struct Token {
  /// A keyword is a symbol.
  enum class Kind : std::uint8_t { End, Symbol, Name, Number, String, Unclosed };

  Kind kind = Kind::End;
  /// How many bytes of the source it takes.
  std::size_t size = 0;
  /// Without quotes and escapes.
  std::string text;
};

/// What a language's tokens look like.
struct Lexicon {
  std::string_view white_space;
  /// Reads the token that starts `rest`, which is not empty.
  Token (*scan)(std::string_view rest);
};

[[nodiscard]] inline bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
[[nodiscard]] inline bool is_letter(char byte) {
  return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}

/// The token that runs from the first byte of `rest` for as long as `continues` holds.
[[nodiscard]] Token scan_run(Token::Kind kind, std::string_view rest, bool (*continues)(char));
/// One of `pairs`, or else one character, which the grammar may not know.
[[nodiscard]] Token scan_symbol(std::string_view rest,
                                std::initializer_list<std::string_view> pairs);

template <typename... Operands>
[[nodiscard]] Node make_node(Operator op, Operands... operands) {
  Node node{.op = op};
  (node.operands.push_back(std::move(operands)), ...);
  return node;
}

/// A chain of one operand is only that operand.
[[nodiscard]] inline Node unwrapped(Node chain) {
  if (chain.operands.size() == 1) return std::move(chain.operands.front());
  return chain;
}

/// What the grammars of both languages are written with. After the first failure it shows only
/// the end of the text, so a grammar runs out by itself and need not check as it goes.
class Parser {
 public:
  template <typename Meaning>
  using Symbols = std::initializer_list<std::pair<std::string_view, Meaning>>;

  Parser(FilterSource source, Lexicon lexicon);

  [[nodiscard]] const Token& next() const { return next_; }
  [[nodiscard]] std::size_t offset() const { return offset_; }
  Token take();
  /// Fails unless the next token is of that kind.
  Token take(Token::Kind kind);

  bool accept(std::string_view symbol);
  void expect(std::string_view symbol);

  template <typename Meaning>
  std::optional<Meaning> accept_one_of(Symbols<Meaning> symbols) {
    for (const auto& [symbol, meaning] : symbols) {
      if (accept(symbol)) return meaning;
    }
    return std::nullopt;
  }

  /// Parses one level deeper, inside the bracket or prefix at `offset`.
  template <typename Parse>
  Node nested(std::size_t offset, Parse parse) {
    if (depth_ == filter_depth_max) {
      fail_as_too_deep(offset);
      return {};
    }
    ++depth_;
    Node node = parse();
    --depth_;
    return node;
  }

  Node name_node(Name name);
  Node string_node(std::string text);
  Node like_node(Node subject, LikePattern pattern);

  void fail(std::string_view what, std::size_t offset);
  void fail_as_unexpected();

  /// Fails if any text is left.
  Result<Program> finish(Node root);

 private:
  void fail_as_too_deep(std::size_t offset);

  Program program_;
  Lexicon lexicon_;
  Token next_;
  std::size_t offset_ = 0;
  std::size_t depth_ = 0;
  std::optional<Failure> failure_;
};

}  // namespace koine::filter
