#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/time.h"

namespace koine::operate {

/// One key of a policy's definition. Its option has the same name.
struct Rule {
  enum class Kind : std::uint8_t { Time, Size, Count, Factor, Fraction, Text };

  std::string_view key;
  Kind kind = Kind::Text;
  std::string_view help;
  /// Of text. None means any.
  std::vector<std::string> choices{};
};

[[nodiscard]] std::span<const Rule> policy_rules();

/// The member that suits the rule's kind holds its value.
struct GivenRule {
  const Rule* rule = nullptr;
  bool is_given = false;
  Millis time{};
  std::int64_t count = -1;
  double real = -1;
  std::string text{};
};

/// As a definition has it.
[[nodiscard]] nlohmann::ordered_json to_definition(const GivenRule& given);

/// As its option takes it. The key may have underscores for hyphens, and may be unknown.
[[nodiscard]] std::string rule_text(std::string key, const nlohmann::ordered_json& value);

}  // namespace koine::operate
