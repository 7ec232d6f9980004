#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "access/password.h"
#include "access/permissions.h"

namespace koine {

/// What a user may manage, as RabbitMQ's tags say. An administrator has every role.
enum class Role : std::uint8_t { Administrator, Policymaker, Monitoring };

[[nodiscard]] std::string_view tag_of(Role role);

struct User {
  [[nodiscard]] bool has_role(Role role) const;
  [[nodiscard]] bool may_enter(std::string_view host) const {
    return has_full_rights || permissions.contains(host);
  }

  /// Without one, only an access key logs the user in.
  std::optional<StoredPassword> password;
  /// For clients that name none.
  std::string default_host = "/";
  /// In every host, whatever `permissions` says.
  bool has_full_rights = false;
  /// By host. The user may not enter any other.
  std::map<std::string, Permissions, std::less<>> permissions;
  std::vector<std::string> tags;
};

/// For protocols that sign their requests. Checking a signature takes the secret itself.
struct AccessKey {
  std::string secret;
  std::string user;
};

struct Users {
  /// Replaces any user of that name, keys and all. The one new key has the name as its id and the
  /// password as its secret.
  void define_with_full_rights(const std::string& name, const std::string& password);

  std::map<std::string, User, std::less<>> by_name;
  /// By id.
  std::map<std::string, AccessKey, std::less<>> access_keys;
};

}  // namespace koine
