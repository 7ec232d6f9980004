#include "filter/evaluation.h"

#include <algorithm>

#include "filter/operands.h"

namespace koine::filter {
namespace {

bool satisfies(Operator op, std::partial_ordering order) {
  switch (op) {
    case Operator::Equal: return std::is_eq(order);
    case Operator::NotEqual: return std::is_neq(order);
    case Operator::Less: return std::is_lt(order);
    case Operator::LessOrEqual: return std::is_lteq(order);
    case Operator::Greater: return std::is_gt(order);
    case Operator::GreaterOrEqual: return std::is_gteq(order);
    default: KOINE_UNREACHABLE();
  }
}

}  // namespace

bool Evaluation::matches() {
  const Property result = evaluate(program_.root);
  return !effort_.is_exhausted() && as_boolean(result) == true;
}

Property Evaluation::evaluate(const Node& node) {
  effort_.add(1);
  if (effort_.is_exhausted()) return {};
  switch (node.op) {
    case Operator::Constant: return node.constant;
    case Operator::String: return {std::string_view(program_.strings[node.place])};
    case Operator::Name: return read(node.place);
    case Operator::Exists: {
      const Property value = evaluate(node.operands[0]);
      return {!is_missing(value) && !holds<Property::Opaque>(value)};
    }
    case Operator::IsNull: return {is_missing(evaluate(node.operands[0]))};
    case Operator::Not: {
      const std::optional<bool> truth = as_boolean(evaluate(node.operands[0]));
      return truth ? Property{!*truth} : Property{};
    }
    case Operator::Negate: return negate(evaluate(node.operands[0]));
    case Operator::And: return connect(node, false);
    case Operator::Or: return connect(node, true);
    case Operator::Arithmetic: return calculate_chain(node);
    case Operator::Equal:
    case Operator::NotEqual:
    case Operator::Less:
    case Operator::LessOrEqual:
    case Operator::Greater:
    case Operator::GreaterOrEqual: {
      const Property left = evaluate(node.operands[0]);
      return compare(node.op, left, evaluate(node.operands[1]));
    }
    case Operator::Between:
    case Operator::NotBetween: return test_range(node);
    case Operator::In: return test_list(node);
    case Operator::Like: return test_pattern(node);
  }
  KOINE_UNREACHABLE();
}

// It pays even if another filter has made the search, so that no answer depends on other filters.
Property Evaluation::read(std::uint32_t name) {
  Slot& slot = *slots_[name];
  if (slot.payer != serial_) {
    slot.payer = serial_;
    const std::uint64_t steps = subject_.search_steps();
    effort_.add(steps);
    search_steps_ += steps;
  }
  return subject_.read(program_.names[name], slot);
}

Property Evaluation::connect(const Node& node, bool decisive) {
  Property result{!decisive};
  for (const Node& operand : node.operands) {
    const std::optional<bool> truth = as_boolean(evaluate(operand));
    if (truth == decisive) return {decisive};
    if (truth) continue;
    if (!is_selector_) return {};
    result = {};
  }
  return result;
}

Property Evaluation::negate(const Property& value) const {
  return combine(Arithmetic::Multiply, value, {std::int64_t{-1}});
}

Property Evaluation::calculate_chain(const Node& node) {
  Property result = evaluate(node.operands[0]);
  for (const Node& operand : std::span(node.operands).subspan(1)) {
    result = combine(operand.joined_by, result, evaluate(operand));
  }
  return result;
}

Property Evaluation::combine(Arithmetic how, const Property& left, const Property& right) const {
  if (is_missing(left) || is_missing(right)) return {};
  const Property left_number = as_number(left);
  const Property right_number = as_number(right);
  if (is_missing(left_number) || is_missing(right_number)) {
    // To JMS this is not unknown, but of a type that is unlike any other.
    return is_selector_ ? Property{Property::Opaque{}} : Property{};
  }
  const bool divides = how == Arithmetic::Divide || how == Arithmetic::Remainder;
  if (divides && !is_selector_ && as_double(right_number) == 0) return {};
  return calculate(how, left_number, right_number);
}

Property Evaluation::compare(Operator op, const Property& left, const Property& right) {
  if (is_missing(left) || is_missing(right)) return {};
  if (!holds<std::string_view>(left) && !holds<std::string_view>(right)) {
    const Property left_number = as_number(left);
    const Property right_number = as_number(right);
    if (!is_missing(left_number) && !is_missing(right_number)) {
      return {satisfies(op, compare_numbers(left_number, right_number))};
    }
  }
  const bool asks_order = op != Operator::Equal && op != Operator::NotEqual;
  if (asks_order && program_.source.language == FilterLanguage::Selector) return {false};
  const std::optional<std::string_view> left_text = as_string(left);
  const std::optional<std::string_view> right_text = as_string(right);
  if (left_text && right_text) {
    effort_.add(std::min(left_text->size(), right_text->size()) / Effort::bytes_compared_per_step);
    return {satisfies(op, *left_text <=> *right_text)};
  }
  if (!is_selector_) return {};
  const std::optional<bool> left_truth = as_boolean(left);
  const std::optional<bool> right_truth = as_boolean(right);
  if (asks_order || !left_truth || !right_truth) return {false};
  return {(left_truth == right_truth) == (op == Operator::Equal)};
}

// JMS defines these as `x >= low AND x <= high` and as `x < low OR x > high`.
Property Evaluation::test_range(const Node& node) {
  const bool outside = node.op == Operator::NotBetween;
  const Property value = evaluate(node.operands[0]);
  const Property low = compare(outside ? Operator::Less : Operator::GreaterOrEqual, value,
                               evaluate(node.operands[1]));
  const Property high = compare(outside ? Operator::Greater : Operator::LessOrEqual, value,
                                evaluate(node.operands[2]));
  if (as_boolean(low) == outside || as_boolean(high) == outside) return {outside};
  return is_missing(low) || is_missing(high) ? Property{} : Property{!outside};
}

Property Evaluation::test_list(const Node& node) {
  const Property value = evaluate(node.operands[0]);
  if (is_missing(value)) return {};
  return {std::ranges::any_of(std::span(node.operands).subspan(1), [&](const Node& item) {
    return as_boolean(compare(Operator::Equal, value, evaluate(item))) == true;
  })};
}

Property Evaluation::test_pattern(const Node& node) {
  const Property value = evaluate(node.operands[0]);
  if (is_missing(value)) return {};
  const std::optional<std::string_view> text = as_string(value);
  return {text && program_.patterns[node.place].matches(*text, effort_)};
}

}  // namespace koine::filter
