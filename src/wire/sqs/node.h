#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "wire/sqs/fault.h"

namespace koine::sqs {

/// One value among a request's parameters, with the names that the JSON protocol uses, whichever
/// protocol brought it. All views are borrowed from a `Document`.
struct Node {
  /// A literal is a number, `true` or `false`.
  enum class Kind : std::uint8_t { Null, String, Literal, List, Object };

  Kind kind = Kind::Null;
  /// Empty in a list.
  std::string_view name;
  std::string_view text;
  const Node* first_child = nullptr;
  std::size_t child_count = 0;

  [[nodiscard]] std::span<const Node> children() const { return {first_child, child_count}; }

  /// Null if the member is missing or null.
  [[nodiscard]] const Node* find(std::string_view member) const;
  /// These two give nothing for a member that is missing.
  [[nodiscard]] std::string_view text_of(std::string_view member) const;
  [[nodiscard]] std::span<const Node> children_of(std::string_view member) const;

  /// Fails if it is missing or empty.
  [[nodiscard]] OrFault<std::string_view> required(std::string_view member) const;
  /// Fails if it is there and is not an integer from `min` to `max`.
  [[nodiscard]] OrFault<std::optional<std::int64_t>> integer(std::string_view member,
                                                             std::int64_t min,
                                                             std::int64_t max) const;
};

[[nodiscard]] std::string to_json(const Node& node);

}  // namespace koine::sqs
