#include <algorithm>

#include "admin/catalog/catalog.h"
#include "base/text.h"
#include "base/utf8.h"

// What the catalog refuses.
namespace koine {
namespace {

using admin::bad_request;
using admin::Handled;

Handled<> check_entry_name(std::string_view kind, std::string_view name, std::size_t size_max) {
  if (!name.empty() && name.size() <= size_max && is_utf8(name)) return {};
  return bad_request("The name of a {} must be UTF-8, of 1 to {} bytes.", kind, size_max);
}

admin::Fault fixed_by_configuration(std::string_view kind, std::string_view name) {
  return bad_request(
      "The {} {} comes from the broker's configuration. Change it there, and restart the broker.",
      kind, in_quotes(name));
}

/// Whether the entry is there once the change is made.
template <typename Changes, typename Key>
bool will_exist(const Changes& changes, const Key& key, bool exists) {
  const auto changed = changes.find(key);
  return changed != changes.end() ? changed->second.has_value() : exists;
}

template <typename Changes, typename Stored>
Handled<> check_entry_count(const Changes& changes, const Stored& stored, std::size_t count_max,
                            std::string_view kinds) {
  const std::size_t added = std::ranges::count_if(
      changes, [&](const auto& it) { return it.second && !stored.contains(it.first); });
  if (added == 0 || stored.size() + added <= count_max) return {};
  return bad_request("The broker stores at most {} {}.", count_max, kinds);
}

bool can_administer(const User& user) {
  return user.password && user.has_role(Role::Administrator);
}

}  // namespace

Handled<> Catalog::check_hosts(const CatalogChange& change) const {
  for (const auto& [name, entry] : change.hosts) {
    KOINE_TRY(check_entry_name("virtual host", name, host_name_size_max));
    if (configured_.hosts.contains(name)) return fixed_by_configuration("virtual host", name);
    if (!entry && !hosts_.contains(name))
      return admin::not_found("There is no virtual host {}.", in_quotes(name));
  }
  return check_entry_count(change.hosts, hosts_, hosts_max, "virtual hosts");
}

Handled<> Catalog::check_users(const CatalogChange& change) const {
  if (change.users.empty()) return {};
  bool has_administrator = false;
  for (const auto& [name, user] : change.users) {
    KOINE_TRY(check_entry_name("user", name, name_size_max));
    if (configured_.users.by_name.contains(name)) return fixed_by_configuration("user", name);
    if (!user && !users_.contains(name))
      return admin::not_found("There is no user {}.", in_quotes(name));
    if (!user && name == configured_.bmq_user)
      return bad_request("The user {} is the configuration's listeners.bmq.user.", in_quotes(name));
    has_administrator |= user && can_administer(*user);
  }
  for (const auto& [name, user] : users().by_name)
    has_administrator |= can_administer(user) && !change.users.contains(name);
  if (has_administrator) return check_entry_count(change.users, users_, users_max, "users");
  if (gate_.is_open_to_all()) {
    return bad_request(
        "The first user must have a password, and full rights or the tag administrator: from then "
        "on, nobody else can manage users.");
  }
  return bad_request("That would leave the broker with no administrator. Add another one first.");
}

Handled<> Catalog::check_grants(const CatalogChange& change) const {
  for (const auto& [key, permissions] : change.grants) {
    if (!will_exist(change.hosts, key.host, find_entry(key.host) != nullptr))
      return bad_request("There is no virtual host {}.", in_quotes(key.host));
    if (!will_exist(change.users, key.user, find_user(key.user) != nullptr))
      return bad_request("There is no user {}.", in_quotes(key.user));
    // They are stored as JSON.
    KOINE_TRY(check_entry_name("user", key.user, name_size_max));
    KOINE_TRY(check_entry_name("virtual host", key.host, host_name_size_max));
    if (is_configured(key)) {
      return fixed_by_configuration(
          fmt::format("access to virtual host {} of user", in_quotes(key.host)), key.user);
    }
  }
  return {};
}

Handled<> Catalog::check_policies(const CatalogChange& change) const {
  std::map<std::string, std::size_t> added;
  for (const auto& [key, policy] : change.policies) {
    if (!will_exist(change.hosts, key.host, find_entry(key.host) != nullptr))
      return admin::not_found("There is no virtual host {}.", in_quotes(key.host));
    KOINE_TRY(check_entry_name("policy", key.name, name_size_max));
    if (is_stored(key)) continue;
    if (!policy && find_policy(key) != nullptr) return fixed_by_configuration("policy", key.name);
    if (!policy) return admin::not_found("There is no policy {}.", in_quotes(key.name));
    if (policies_of(key.host).size() + ++added[key.host] > policies_per_host_max)
      return bad_request("A virtual host may have {} policies.", policies_per_host_max);
  }
  return {};
}

}  // namespace koine
