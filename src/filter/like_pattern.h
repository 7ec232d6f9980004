#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "filter/effort.h"

namespace koine::filter {

/// The size of the UTF-8 character that starts `text`. Requires: `text` is not empty.
[[nodiscard]] std::size_t first_character_size(std::string_view text);

/// The pattern of SQL's LIKE: `%` is any run of characters, and `_` is one.
class LikePattern {
 public:
  /// `escape` is one character or empty. Fails if the pattern ends with it.
  static std::optional<LikePattern> compile(std::string_view pattern, std::string_view escape);

  /// Gives up, with any answer, once `effort` is exhausted.
  [[nodiscard]] bool matches(std::string_view text, Effort& effort) const;

 private:
  /// Some `_`, and the plain text after them.
  struct Piece {
    std::size_t wildcards = 0;
    std::string literal;
  };
  using Pieces = std::span<const Piece>;

  // Each removes from `text` what it has passed.
  static bool take_prefix(Pieces pieces, std::string_view& text, Effort& effort);
  static bool take_suffix(Pieces pieces, std::string_view& text, Effort& effort);
  static bool take_first(Pieces pieces, std::string_view& text, Effort& effort);

  /// What lies before, between and after the `%`. Each has at least one piece.
  std::vector<std::vector<Piece>> segments_;
};

}  // namespace koine::filter
