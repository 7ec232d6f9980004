#include "filter/selector_grammar.h"

#include <array>

#include "filter/operands.h"
#include "filter/selector_tokens.h"

namespace koine::filter {
namespace {

constexpr std::array<std::pair<std::string_view, Origin>, 8> property_names{{
    {"JMSPriority", Origin::Priority},
    {"JMSMessageID", Origin::MessageId},
    {"JMSCorrelationID", Origin::CorrelationId},
    {"JMSType", Origin::Type},
    {"JMSTimestamp", Origin::Timestamp},
    {"JMSDeliveryMode", Origin::DeliveryMode},
    {"JMSXGroupID", Origin::Group},
    {"JMSXUserID", Origin::User},
}};

/// What may follow `sys.` in a rule, in any case.
constexpr std::array<std::pair<std::string_view, Origin>, 9> system_names{{
    {"MESSAGEID", Origin::MessageId},
    {"CORRELATIONID", Origin::CorrelationId},
    {"LABEL", Origin::Type},
    {"SUBJECT", Origin::Type},
    {"CONTENTTYPE", Origin::ContentType},
    {"TO", Origin::To},
    {"REPLYTO", Origin::ReplyTo},
    {"REPLYTOSESSIONID", Origin::ReplyToGroup},
    {"SESSIONID", Origin::Group},
}};

Origin origin_of(std::string_view name) {
  for (const auto& [known, origin] : property_names) {
    if (name == known) return origin;
  }
  return Origin::Header;
}

enum class Type : std::uint8_t { Condition, Number, String };

/// A name may be of any type.
bool may_be(Type type, const Node& node) {
  switch (node.op) {
    case Operator::Name: return true;
    case Operator::String: return type == Type::String;
    case Operator::Constant:
      return type == (holds<bool>(node.constant) ? Type::Condition : Type::Number);
    case Operator::Negate:
    case Operator::Arithmetic: return type == Type::Number;
    default: return type == Type::Condition;
  }
}

std::string_view complaint_for(Type type) {
  switch (type) {
    case Type::Condition: return "type error, expected a condition";
    case Type::Number: return "type error, expected a number";
    case Type::String: return "type error, expected a string";
  }
  KOINE_UNREACHABLE();
}

Node negated_if(bool negates, Node node) {
  if (negates) return make_node(Operator::Not, std::move(node));
  return node;
}

/// A function for each level of precedence, lowest first.
class SelectorGrammar {
 public:
  SelectorGrammar(Parser& parser, bool is_rule) : parser_(parser), is_rule_(is_rule) {}

  Node selector() {
    const std::size_t offset = parser_.offset();
    Node root = disjunction();
    if (parser_.next().kind == Token::Kind::End) require(Type::Condition, root, offset);
    return root;
  }

 private:
  using Rule = Node (SelectorGrammar::*)();

  Node disjunction() { return connect("OR", Operator::Or, &SelectorGrammar::conjunction); }
  Node conjunction() { return connect("AND", Operator::And, &SelectorGrammar::negation); }

  Node negation() {
    const std::size_t offset = parser_.offset();
    if (!parser_.accept("NOT")) return predicate();
    return make_node(Operator::Not, parser_.nested(offset, [this] {
      return typed(Type::Condition, &SelectorGrammar::negation);
    }));
  }

  Node predicate() {
    const std::size_t offset = parser_.offset();
    Node left = sum();
    if (const auto op = parser_.accept_one_of<Operator>(
            {{"=", Operator::Equal}, {"<>", Operator::NotEqual}, {"!=", Operator::NotEqual}})) {
      return make_node(*op, std::move(left), sum());
    }
    if (const auto op = parser_.accept_one_of<Operator>({{"<", Operator::Less},
                                                         {"<=", Operator::LessOrEqual},
                                                         {">", Operator::Greater},
                                                         {">=", Operator::GreaterOrEqual}})) {
      if (is_rule_) return make_node(*op, std::move(left), sum());
      require(Type::Number, left, offset);
      return make_node(*op, std::move(left), typed(Type::Number, &SelectorGrammar::sum));
    }
    if (parser_.accept("IS")) {
      const bool negates = parser_.accept("NOT");
      parser_.expect("NULL");
      return negated_if(negates, make_node(Operator::IsNull, std::move(left)));
    }
    const bool negates = parser_.accept("NOT");
    if (parser_.accept("BETWEEN")) {
      require(Type::Number, left, offset);
      return range(negates ? Operator::NotBetween : Operator::Between, std::move(left));
    }
    if (parser_.accept("IN")) return negated_if(negates, list(std::move(left)));
    if (parser_.accept("LIKE")) {
      require(Type::String, left, offset);
      return negated_if(negates, pattern(std::move(left)));
    }
    if (negates) parser_.fail_as_unexpected();
    return left;
  }

  Node range(Operator op, Node subject) {
    Node low = typed(Type::Number, &SelectorGrammar::sum);
    parser_.expect("AND");
    Node high = typed(Type::Number, &SelectorGrammar::sum);
    return make_node(op, std::move(subject), std::move(low), std::move(high));
  }

  Node list(Node subject) {
    Node node = make_node(Operator::In, std::move(subject));
    parser_.expect("(");
    do {
      node.operands.push_back(parser_.next().kind == Token::Kind::String
                                  ? parser_.string_node(parser_.take().text)
                                  : number(sign().value_or(false)));
    } while (parser_.accept(","));
    parser_.expect(")");
    return node;
  }

  Node pattern(Node subject) {
    const std::size_t offset = parser_.offset();
    const std::string text = parser_.take(Token::Kind::String).text;
    std::string escape;
    if (parser_.accept("ESCAPE")) {
      const std::size_t escape_offset = parser_.offset();
      escape = parser_.take(Token::Kind::String).text;
      if (escape.empty() || first_character_size(escape) != escape.size()) {
        parser_.fail("the escape is not one character", escape_offset);
      }
    }
    std::optional<LikePattern> compiled = LikePattern::compile(text, escape);
    if (compiled) return parser_.like_node(std::move(subject), std::move(*compiled));
    parser_.fail("the pattern ends with its escape", offset);
    return {};
  }

  Node sum() {
    return chain({{"+", Arithmetic::Add}, {"-", Arithmetic::Subtract}}, &SelectorGrammar::product);
  }

  Node product() {
    if (is_rule_) {
      return chain(
          {{"*", Arithmetic::Multiply}, {"/", Arithmetic::Divide}, {"%", Arithmetic::Remainder}},
          &SelectorGrammar::prefixed);
    }
    return chain({{"*", Arithmetic::Multiply}, {"/", Arithmetic::Divide}},
                 &SelectorGrammar::prefixed);
  }

  Node prefixed() {
    const std::size_t offset = parser_.offset();
    const std::optional<bool> is_negative = sign();
    if (parser_.next().kind == Token::Kind::Number) return number(is_negative.value_or(false));
    if (!is_negative) return primary();
    Node operand =
        parser_.nested(offset, [this] { return typed(Type::Number, &SelectorGrammar::prefixed); });
    if (*is_negative) return make_node(Operator::Negate, std::move(operand));
    // Adding to zero leaves a number as it is, and refuses anything else.
    return make_node(Operator::Arithmetic, Node{.constant = {std::int64_t{0}}}, std::move(operand));
  }

  Node primary() {
    const std::size_t offset = parser_.offset();
    if (parser_.accept("(")) {
      Node inner = parser_.nested(offset, [this] { return disjunction(); });
      parser_.expect(")");
      return inner;
    }
    if (const auto truth = parser_.accept_one_of<bool>({{"TRUE", true}, {"FALSE", false}})) {
      return {.constant = {*truth}};
    }
    if (parser_.next().kind == Token::Kind::String) return parser_.string_node(parser_.take().text);
    std::string name = parser_.take(Token::Kind::Name).text;
    if (!is_rule_) return parser_.name_node({origin_of(name), std::move(name)});
    if (!spells(name, "EXISTS") || !parser_.accept("(")) return scoped(std::move(name), offset);
    Node subject = scoped(parser_.take(Token::Kind::Name).text, offset);
    parser_.expect(")");
    return negated_if(true, make_node(Operator::IsNull, std::move(subject)));
  }

  /// `first` is a name, or the `sys` or `user` before one.
  Node scoped(std::string first, std::size_t offset) {
    const bool is_system = spells(first, "SYS");
    if ((!is_system && !spells(first, "USER")) || !parser_.accept(".")) {
      return parser_.name_node({Origin::Header, std::move(first)});
    }
    std::string name = parser_.take(Token::Kind::Name).text;
    if (!is_system) return parser_.name_node({Origin::Header, std::move(name)});
    for (const auto& [known, origin] : system_names) {
      if (spells(name, known)) return parser_.name_node({origin, std::string(known)});
    }
    parser_.fail("unknown system property", offset);
    return {};
  }

  /// Whether it is a minus, if there is one.
  std::optional<bool> sign() { return parser_.accept_one_of<bool>({{"-", true}, {"+", false}}); }

  Node number(bool is_negative) {
    const std::size_t offset = parser_.offset();
    const Token token = parser_.take(Token::Kind::Number);
    if (token.kind != Token::Kind::Number) return {};
    const Result<Property> value = read_java_number(token.text, is_negative);
    if (value) return {.constant = *value};
    parser_.fail(value.error().message, offset);
    return {};
  }

  Node connect(std::string_view keyword, Operator op, Rule operand) {
    const std::size_t offset = parser_.offset();
    Node node = make_node(op, (this->*operand)());
    while (parser_.accept(keyword)) {
      require(Type::Condition, node.operands.front(), offset);
      node.operands.push_back(typed(Type::Condition, operand));
    }
    return unwrapped(std::move(node));
  }

  Node chain(Parser::Symbols<Arithmetic> symbols, Rule operand) {
    const std::size_t offset = parser_.offset();
    Node node = make_node(Operator::Arithmetic, (this->*operand)());
    while (const auto how = parser_.accept_one_of(symbols)) {
      require(Type::Number, node.operands.front(), offset);
      node.operands.emplace_back(typed(Type::Number, operand)).joined_by = *how;
    }
    return unwrapped(std::move(node));
  }

  Node typed(Type type, Rule rule) {
    const std::size_t offset = parser_.offset();
    Node node = (this->*rule)();
    require(type, node, offset);
    return node;
  }

  void require(Type type, const Node& node, std::size_t offset) {
    if (!may_be(type, node)) parser_.fail(complaint_for(type), offset);
  }

  Parser& parser_;
  const bool is_rule_;
};

}  // namespace

Result<Program> parse_selector(FilterSource source) {
  const bool is_rule = source.language == FilterLanguage::Rule;
  Parser parser(std::move(source), {" \t\n\f\r", is_rule ? scan_rule_token : scan_selector_token});
  return parser.finish(SelectorGrammar(parser, is_rule).selector());
}

}  // namespace koine::filter
