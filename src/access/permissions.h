#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>

#include "base/result.h"

// Declared here to keep RE2's header out of every door.
namespace re2 {
class RE2;
}

namespace koine {

enum class Right : std::uint8_t { Configure, Write, Read };

inline constexpr std::array all_rights{Right::Configure, Right::Write, Right::Read};

[[nodiscard]] std::string_view name_of(Right right);

/// The queues and exchanges of one host on which a user has each right. At first, none.
class Permissions {
 public:
  /// Gives `right` on the names in which the regular expression finds a match. As in RabbitMQ, it
  /// sees bytes, is not anchored, and matches no name if it is empty.
  Result<void> grant(Right right, std::string_view pattern);

  [[nodiscard]] bool allows(Right right, std::string_view name) const;

 private:
  std::array<std::shared_ptr<const re2::RE2>, all_rights.size()> patterns_;
};

}  // namespace koine
