#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "filter/filter.h"
#include "filter/like_pattern.h"

namespace koine::filter {

enum class Operator : std::uint8_t {
  /// A number or a boolean.
  Constant,
  String,
  Name,
  Exists,
  IsNull,
  Not,
  Negate,
  /// These three take any number of operands, so a long chain does not make the tree deep.
  And,
  Or,
  Arithmetic,
  Equal,
  NotEqual,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  Between,
  NotBetween,
  In,
  Like,
};

enum class Arithmetic : std::uint8_t { Add, Subtract, Multiply, Divide, Remainder };

struct Node {
  Operator op = Operator::Constant;
  /// In an `Arithmetic` chain, how this operand joins the result of those before it.
  Arithmetic joined_by = Arithmetic::Add;
  /// A place in the program's `names`, `strings` or `patterns`, for the operators that have one.
  std::uint32_t place = 0;
  Property constant;
  std::vector<Node> operands;
};

/// Where in a message a name's value is. All but the first are properties.
enum class Origin : std::uint8_t {
  Header,
  Priority,
  MessageId,
  CorrelationId,
  Type,
  Timestamp,
  DeliveryMode,
  ContentType,
  To,
  ReplyTo,
  ReplyToGroup,
  Group,
  User,
};

struct Name {
  Origin origin = Origin::Header;
  std::string text;

  auto operator<=>(const Name&) const = default;
};

/// Each name takes a byte, and so does what parts it from the next.
inline constexpr std::size_t name_count_max = (filter_size_max + 1) / 2;

/// A filter of either language, as a tree whose depth `filter_depth_max` bounds.
struct Program {
  FilterSource source;
  Node root;
  /// Without repeats.
  std::vector<Name> names;
  std::vector<std::string> strings;
  std::vector<LikePattern> patterns;
};

}  // namespace koine::filter
