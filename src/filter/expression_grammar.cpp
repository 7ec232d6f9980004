#include "filter/expression_grammar.h"

#include "base/text.h"
#include "filter/operands.h"
#include "filter/parser.h"

namespace koine::filter {
namespace {

char unescaped(char shielded) {
  switch (shielded) {
    case 'n': return '\n';
    case 'r': return '\r';
    case 't': return '\t';
    default: return shielded;
  }
}

Token scan_escaped_string(std::string_view rest) {
  std::string text;
  for (std::size_t at = 1; at < rest.size(); ++at) {
    if (rest[at] == '"') return {Token::Kind::String, at + 1, std::move(text)};
    const bool shields = rest[at] == '\\' && at + 1 < rest.size();
    text += shields ? unescaped(rest[++at]) : rest[at];
  }
  return {Token::Kind::Unclosed, rest.size()};
}

Token scan_expression_token(std::string_view rest) {
  const char first = rest.front();
  if (first == '"') return scan_escaped_string(rest);
  if (is_digit(first) || (first == '-' && rest.size() > 1 && is_digit(rest[1]))) {
    return scan_run(Token::Kind::Number, rest, is_digit);
  }
  if (!is_letter(first)) return scan_symbol(rest, {"||", "&&", "==", "!=", "<=", ">="});
  Token word = scan_run(Token::Kind::Name, rest, [](char byte) {
    return is_letter(byte) || is_digit(byte) || byte == '_' || byte == '.';
  });
  if (word.text == "true" || word.text == "false") word.kind = Token::Kind::Symbol;
  return word;
}

/// A function for each level of precedence, lowest first.
class ExpressionGrammar {
 public:
  explicit ExpressionGrammar(Parser& parser) : parser_(parser) {}

  Node disjunction() { return connect("||", Operator::Or, &ExpressionGrammar::conjunction); }

 private:
  using Rule = Node (ExpressionGrammar::*)();

  Node conjunction() { return connect("&&", Operator::And, &ExpressionGrammar::equality); }

  Node equality() {
    Node left = ordering();
    const auto op =
        parser_.accept_one_of<Operator>({{"==", Operator::Equal}, {"!=", Operator::NotEqual}});
    if (!op) return left;
    Node right = ordering();
    if (holds<bool>(left.constant)) std::swap(left, right);
    if (!holds<bool>(right.constant)) return make_node(*op, std::move(left), std::move(right));
    // Booleans do not compare, but beside a literal the other side is itself the condition.
    const bool affirms = std::get<bool>(right.constant.data) == (op == Operator::Equal);
    return make_node(affirms ? Operator::And : Operator::Not, std::move(left));
  }

  Node ordering() {
    Node left = sum();
    const auto op = parser_.accept_one_of<Operator>({{"<", Operator::Less},
                                                     {"<=", Operator::LessOrEqual},
                                                     {">", Operator::Greater},
                                                     {">=", Operator::GreaterOrEqual}});
    if (!op) return left;
    return make_node(*op, std::move(left), sum());
  }

  Node sum() {
    return chain({{"+", Arithmetic::Add}, {"-", Arithmetic::Subtract}},
                 &ExpressionGrammar::product);
  }

  Node product() {
    return chain(
        {{"*", Arithmetic::Multiply}, {"/", Arithmetic::Divide}, {"%", Arithmetic::Remainder}},
        &ExpressionGrammar::prefixed);
  }

  Node prefixed() {
    const std::size_t offset = parser_.offset();
    const auto op = parser_.accept_one_of<Operator>(
        {{"!", Operator::Not}, {"~", Operator::Not}, {"-", Operator::Negate}});
    if (!op) return primary();
    return make_node(*op, parser_.nested(offset, [this] { return prefixed(); }));
  }

  Node primary() {
    const std::size_t offset = parser_.offset();
    if (parser_.accept("(")) {
      Node inner = parser_.nested(offset, [this] { return disjunction(); });
      parser_.expect(")");
      return inner;
    }
    if (const auto truth = parser_.accept_one_of<bool>({{"true", true}, {"false", false}})) {
      return {.constant = {*truth}};
    }
    if (parser_.next().kind == Token::Kind::String) return parser_.string_node(parser_.take().text);
    if (parser_.next().kind == Token::Kind::Number) {
      const auto number = parse_integer<std::int64_t>(parser_.take().text);
      if (!number) parser_.fail("integer overflow", offset);
      return {.constant = {number.value_or(0)}};
    }
    std::string name = parser_.take(Token::Kind::Name).text;
    if (name != "exists" || !parser_.accept("("))
      return parser_.name_node({.text = std::move(name)});
    Node tested = parser_.name_node({.text = parser_.take(Token::Kind::Name).text});
    parser_.expect(")");
    return make_node(Operator::Exists, std::move(tested));
  }

  Node connect(std::string_view symbol, Operator op, Rule operand) {
    Node node = make_node(op, (this->*operand)());
    while (parser_.accept(symbol)) node.operands.push_back((this->*operand)());
    return unwrapped(std::move(node));
  }

  Node chain(Parser::Symbols<Arithmetic> symbols, Rule operand) {
    Node node = make_node(Operator::Arithmetic, (this->*operand)());
    while (const auto how = parser_.accept_one_of(symbols)) {
      node.operands.emplace_back((this->*operand)()).joined_by = *how;
    }
    return unwrapped(std::move(node));
  }

  Parser& parser_;
};

}  // namespace

Result<Program> parse_expression(FilterSource source) {
  Parser parser(std::move(source), {" \t\n", scan_expression_token});
  Result<Program> program = parser.finish(ExpressionGrammar(parser).disjunction());
  if (program && program->names.empty()) return Failure{"expression does not use any properties"};
  return program;
}

}  // namespace koine::filter
