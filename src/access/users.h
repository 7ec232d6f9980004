#pragma once

#include <map>
#include <optional>
#include <string>

#include "access/password.h"
#include "access/permissions.h"

namespace koine {

struct User {
  /// Without one, only an access key logs the user in.
  std::optional<StoredPassword> password;
  /// For clients that name none.
  std::string default_host = "/";
  /// In every host, whatever `permissions` says.
  bool has_full_rights = false;
  /// By host. The user may not enter any other.
  std::map<std::string, Permissions, std::less<>> permissions;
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
