#pragma once

#include <memory>
#include <string_view>

#include "base/result.h"

// Declared here to keep RE2's header out of every door.
namespace re2 {
class RE2;
}

namespace koine {

/// A regular expression over names. As in RabbitMQ, it sees bytes and is not anchored. The syntax
/// is RE2's, and the one look-ahead that is common in RabbitMQ's patterns: `^(?!amq\.)` at the
/// start.
class NamePattern {
 public:
  /// The failure follows the pattern's name: "is not a regular expression that ...".
  static Result<NamePattern> compile(std::string_view text);

  [[nodiscard]] bool matches(std::string_view name) const;

 private:
  NamePattern() = default;

  std::shared_ptr<const re2::RE2> wanted_;
  /// May be null.
  std::shared_ptr<const re2::RE2> unwanted_start_;
};

}  // namespace koine
