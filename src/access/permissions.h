#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "access/name_pattern.h"

namespace koine {

enum class Right : std::uint8_t { Configure, Write, Read };

inline constexpr std::array all_rights{Right::Configure, Right::Write, Right::Read};

[[nodiscard]] std::string_view name_of(Right right);

/// The queues and exchanges of one host on which a user has each right. At first, none.
class Permissions {
 public:
  /// Gives `right` on the names that match. As in RabbitMQ, an empty pattern matches none.
  Result<void> grant(Right right, std::string_view pattern);

  [[nodiscard]] bool allows(Right right, std::string_view name) const;
  [[nodiscard]] const std::string& pattern_of(Right right) const {
    return texts_.at(static_cast<std::size_t>(right));
  }
  bool operator==(const Permissions& other) const { return texts_ == other.texts_; }

 private:
  std::array<std::string, all_rights.size()> texts_;
  std::array<std::optional<NamePattern>, all_rights.size()> patterns_;
};

}  // namespace koine
