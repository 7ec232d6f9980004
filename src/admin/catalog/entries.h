#pragma once

#include <map>
#include <optional>

#include "access/arguments.h"
#include "access/users.h"
#include "admin/catalog/policy.h"

// What the catalog holds, besides `User`, `Permissions` and `Policy`.
namespace koine {

/// Percent-encoded, it must fit in a file name.
inline constexpr std::size_t host_name_size_max = 80;

struct HostEntry {
  QueueType default_type = QueueType::Classic;
  std::string description;
  std::vector<std::string> tags;

  bool operator==(const HostEntry&) const = default;
};

/// Names one user's permissions in one host.
struct GrantKey {
  std::string host;
  std::string user;

  auto operator<=>(const GrantKey&) const = default;
};

struct PolicyKey {
  [[nodiscard]] static PolicyKey of(const Policy& policy) {
    return {policy.host, policy.is_operator, policy.name};
  }

  std::string host;
  bool is_operator = false;
  std::string name;

  auto operator<=>(const PolicyKey&) const = default;
};

/// Entries to put and, where there is no value, to erase. It is made whole or not at all.
struct CatalogChange {
  [[nodiscard]] bool is_empty() const {
    return hosts.empty() && users.empty() && grants.empty() && policies.empty();
  }

  std::map<std::string, std::optional<HostEntry>> hosts;
  /// Their permissions are in `grants`.
  std::map<std::string, std::optional<User>> users;
  std::map<GrantKey, std::optional<Permissions>> grants;
  std::map<PolicyKey, std::optional<Policy>> policies;
};

}  // namespace koine
