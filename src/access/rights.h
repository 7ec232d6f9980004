#pragma once

#include <array>
#include <optional>
#include <set>
#include <string>

#include "access/permissions.h"

namespace koine {

/// What one connection may do in its host. It remembers what it has allowed, so that no pattern is
/// matched for each message.
class Rights {
 public:
  /// For each right. Past this it forgets them all and starts again.
  static constexpr std::size_t remembered_names_max = 1024;

  /// Every right on every name.
  Rights() = default;
  explicit Rights(Permissions permissions) : permissions_(std::move(permissions)) {}

  [[nodiscard]] bool allow(Right right, std::string_view name) {
    return !permissions_ || look_up(right, name);
  }

 private:
  bool look_up(Right right, std::string_view name);

  std::optional<Permissions> permissions_;
  std::array<std::set<std::string, std::less<>>, all_rights.size()> allowed_;
};

}  // namespace koine
