#include "access/permissions.h"

namespace koine {

std::string_view name_of(Right right) {
  switch (right) {
    case Right::Configure: return "configure";
    case Right::Write: return "write";
    case Right::Read: return "read";
  }
  KOINE_UNREACHABLE();
}

Result<void> Permissions::grant(Right right, std::string_view pattern) {
  const Result<NamePattern> compiled = NamePattern::compile(pattern);
  if (!compiled) return Failure{compiled.error().message + "; \".*\" matches every name"};
  patterns_.at(static_cast<std::size_t>(right)) =
      pattern.empty() ? std::nullopt : std::optional(*compiled);
  texts_.at(static_cast<std::size_t>(right)) = pattern;
  return {};
}

bool Permissions::allows(Right right, std::string_view name) const {
  const auto& pattern = patterns_.at(static_cast<std::size_t>(right));
  return pattern && pattern->matches(name);
}

}  // namespace koine
