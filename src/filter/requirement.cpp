#include "filter/requirement.h"

#include <cmath>
#include <optional>
#include <span>

#include "filter/operands.h"

namespace koine::filter {
namespace {

/// Below this, no two integers have the same double.
constexpr double exact_integer_limit = 0x1p53;

std::optional<Requirement> require_one_of(const Program& program, const Node& subject,
                                          std::span<const Node> constants) {
  if (subject.op != Operator::Name) return std::nullopt;
  Requirement requirement{.name = subject.place, .is_sufficient = true};
  for (const Node& node : constants) {
    if (node.op == Operator::String) {
      requirement.keys.emplace_back(program.strings[node.place]);
      continue;
    }
    if (node.op != Operator::Constant || holds<bool>(node.constant)) return std::nullopt;
    const double number = as_double(node.constant);
    requirement.keys.emplace_back(number);
    if (std::abs(number) >= exact_integer_limit) requirement.is_sufficient = false;
  }
  return requirement;
}

std::optional<Requirement> requirement_of(const Program& program, const Node& node);

/// Not sufficient: in an expression, an error in one alternative hides those after it.
std::optional<Requirement> require_any(const Program& program, std::span<const Node> alternatives) {
  Requirement joined;
  for (const Node& alternative : alternatives) {
    const std::optional<Requirement> part = requirement_of(program, alternative);
    if (!part || (!joined.keys.empty() && part->name != joined.name)) return std::nullopt;
    joined.name = part->name;
    joined.keys.insert(joined.keys.end(), part->keys.begin(), part->keys.end());
  }
  return joined;
}

std::optional<Requirement> requirement_of(const Program& program, const Node& node) {
  const std::span<const Node> operands = node.operands;
  if (node.op == Operator::Or) return require_any(program, operands);
  if (node.op != Operator::Equal && node.op != Operator::In) return std::nullopt;
  if (node.op == Operator::Equal && operands[1].op == Operator::Name) {
    return require_one_of(program, operands[1], operands.first(1));
  }
  return require_one_of(program, operands[0], operands.subspan(1));
}

void collect_requirements(const Program& program, const Node& node,
                          std::vector<Requirement>& found) {
  if (node.op == Operator::And) {
    for (const Node& operand : node.operands) collect_requirements(program, operand, found);
  } else if (std::optional<Requirement> requirement = requirement_of(program, node)) {
    if (&node != &program.root) requirement->is_sufficient = false;
    found.push_back(std::move(*requirement));
  }
}

}  // namespace

std::vector<Requirement> find_requirements(const Program& program) {
  std::vector<Requirement> found;
  collect_requirements(program, program.root, found);
  return found;
}

}  // namespace koine::filter
