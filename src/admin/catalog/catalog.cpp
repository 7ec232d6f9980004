#include "admin/catalog/catalog.h"

#include <algorithm>
#include <set>

#include "base/log/log.h"
#include "core/host.h"

namespace koine {
namespace {

template <typename Map, typename Key>
const typename Map::mapped_type* value_at(const Map& map, const Key& key) {
  const auto found = map.find(key);
  return found != map.end() ? &found->second : nullptr;
}

template <typename Map, typename Changes>
void apply_to_map(Map& map, const Changes& changes) {
  for (const auto& [key, entry] : changes) {
    if (entry) {
      map.insert_or_assign(key, *entry);
    } else {
      map.erase(key);
    }
  }
}

bool has_same_rights(const User* before, const User* after, std::string_view host) {
  if (before == nullptr || after == nullptr || !after->may_enter(host)) return false;
  if (before->has_full_rights != after->has_full_rights ||
      before->default_host != after->default_host)
    return false;
  const Permissions* earlier = value_at(before->permissions, host);
  return after->has_full_rights ||
         (earlier != nullptr && *earlier == *value_at(after->permissions, host));
}

admin::Fault moved_away() {
  return {
      503, "unavailable",
      "The users and policies have moved to another broker. The request may have taken effect."};
}

void log_warnings(const Policy& policy) {
  for (const std::string& warning : policy.warnings)
    log::warning("policy '{}' in vhost '{}': {}", policy.name, policy.host, warning);
}

}  // namespace

Catalog::Catalog(Configured configured, Storage& storage, Gate& gate, Worker& hashing)
    : configured_(std::move(configured)), storage_(storage), gate_(gate), hashing_(hashing) {
  renew_users();
}

Result<void> Catalog::load() {
  const Result<Shelf::Contents> contents = shelf_.load();
  KOINE_TRY(contents);
  adopt(contents->entries);
  for (const std::string& host : contents->deleted_hosts) deletions_.try_emplace(host);
  for (const auto& [name, user] : users_) {
    if (configured_.users.by_name.contains(name))
      log::warning("the configured user '{}' replaces the stored one of that name", name);
  }
  for (const Policy& policy : configured_.policies) {
    if (is_stored(PolicyKey::of(policy))) {
      log::info("the stored policy '{}' in vhost '{}' replaces the configured one of that name",
                policy.name, policy.host);
    } else {
      log_warnings(policy);
    }
  }
  return {};
}

std::vector<std::string> Catalog::host_names() const {
  std::set<std::string> names;
  for (const auto* hosts : {&configured_.hosts, &hosts_}) {
    for (const auto& [name, entry] : *hosts) names.insert(name);
  }
  return {names.begin(), names.end()};
}

std::size_t Catalog::journal_count() const {
  return host_names().size() + (shelf_.is_open() ? 1 : 0);
}

const HostEntry* Catalog::find_entry(std::string_view host) const {
  const HostEntry* configured = value_at(configured_.hosts, host);
  return configured != nullptr ? configured : value_at(hosts_, host);
}

Host* Catalog::find_host(std::string_view name) const {
  const OpenHost* open = value_at(open_, name);
  return open != nullptr && find_entry(name) != nullptr ? open->host : nullptr;
}

const User* Catalog::find_user(std::string_view name) const {
  return value_at(users().by_name, name);
}

const Policy* Catalog::find_policy(const PolicyKey& key) const {
  const std::span<const Policy> all = policies_of(key.host);
  const auto found = std::ranges::find(all, key, PolicyKey::of);
  return found != all.end() ? &*found : nullptr;
}

std::span<const Policy> Catalog::policies_of(std::string_view host) const {
  const std::shared_ptr<const HostPolicies> policies = policies_in(host);
  return policies ? policies->all() : std::span<const Policy>();
}

std::shared_ptr<const HostPolicies> Catalog::policies_in(std::string_view host) const {
  const OpenHost* open = value_at(open_, host);
  return open != nullptr && find_entry(host) != nullptr ? open->policies : nullptr;
}

bool Catalog::is_configured(const GrantKey& key) const {
  const User* user = value_at(configured_.users.by_name, key.user);
  return user != nullptr && user->may_enter(key.host);
}

admin::Handled<Catalog::Receipt> Catalog::change(CatalogChange change) {
  if (!is_kept_here()) return moved_away();
  KOINE_TRY(check_hosts(change));
  KOINE_TRY(check_users(change));
  KOINE_TRY(check_grants(change));
  KOINE_TRY(check_policies(change));
  KOINE_TRY(prepare_hosts(change));
  add_consequences(change);
  KOINE_TRY(shelf_.store(change));
  adopt(change);

  std::set<std::string> ruled;
  for (const auto& [key, policy] : change.policies) ruled.insert(key.host);
  std::set<std::string> touched = ruled;
  for (const auto& [name, entry] : change.hosts) {
    touched.insert(name);
    if (entry) {
      arrivals_[name] = shelf_.barrier();
    } else {
      ruled.erase(name);
      close_host(name);
    }
  }
  for (const std::string& name : ruled) renew_policies(name);
  return Receipt{shelf_.barrier(), {touched.begin(), touched.end()}, tenure_};
}

void Catalog::renew_policies(const std::string& host) {
  OpenHost& open = open_.at(host);
  open.policies = open.policies->with(gather_policies(host));
  if (open.host != nullptr) open.host->topology().replace_policies(open.policies);
}

admin::Handled<> Catalog::confirm(const Receipt& receipt) const {
  if (receipt.tenure != tenure_) return moved_away();
  if (!shelf_.has_reached(receipt.barrier) || !storage_.has_spread(receipt.barrier))
    return admin::Fault{};
  for (const std::string& name : receipt.hosts) {
    KOINE_TRY(await_deletion(name));
    if (find_entry(name) != nullptr && !storage_.is_placed(name)) return admin::Fault{};
    Host* host = find_host(name);
    if (arrivals_.contains(name) || (host != nullptr && host->topology().is_applying_policies()))
      return admin::Fault{};
  }
  return {};
}

void Catalog::run_aside(std::function<void()> job, std::function<void()> done) {
  hashing_.submit(std::move(job), [this, done = std::move(done)] {
    done();
    ++progress_;
  });
}

void Catalog::add_consequences(CatalogChange& change) const {
  const auto is_erased = [](const auto& changes, const std::string& name) {
    const auto* entry = value_at(changes, name);
    return entry != nullptr && !*entry;
  };
  for (const auto& [key, permissions] : grants_) {
    // A new user must not inherit from one of its name that was once configured.
    const bool is_new = change.users.contains(key.user) && find_user(key.user) == nullptr;
    if (is_new || is_erased(change.users, key.user) || is_erased(change.hosts, key.host))
      change.grants.try_emplace(key);
  }
  for (const auto& [key, policy] : policies_) {
    if (is_erased(change.hosts, key.host)) change.policies.try_emplace(key);
  }
}

void Catalog::adopt(const CatalogChange& change) {
  apply_to_map(hosts_, change.hosts);
  apply_to_map(users_, change.users);
  apply_to_map(grants_, change.grants);
  apply_to_map(policies_, change.policies);
  for (const auto& [key, policy] : change.policies) {
    if (policy) log_warnings(*policy);
  }
  if (!change.users.empty() || !change.grants.empty()) renew_users();
}

void Catalog::renew_users() {
  Users all = configured_.users;
  all.by_name.insert(users_.begin(), users_.end());
  for (const auto& [key, permissions] : grants_) {
    if (const auto user = all.by_name.find(key.user); user != all.by_name.end())
      user->second.permissions.try_emplace(key.host, permissions);
  }
  const std::shared_ptr<const Users> before = gate_.users();
  gate_.set_users(std::move(all), hashing_);
  if (gate_.is_open_to_all()) return;
  // A handle keeps the rights that it was opened with.
  for (const auto& [name, open] : open_) {
    if (open.host == nullptr) continue;
    for (const auto& [id, party] : open.host->context().parties) {
      if (!has_same_rights(value_at(before->by_name, party->user), find_user(party->user), name))
        party->evict();
    }
  }
}

}  // namespace koine
