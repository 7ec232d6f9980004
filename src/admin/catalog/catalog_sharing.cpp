#include <set>

#include "admin/catalog/catalog.h"
#include "admin/catalog/documents.h"
#include "core/host.h"

// How a catalog follows one that another broker keeps.
namespace koine {

namespace {

using StoredPolicies = std::map<PolicyKey, Policy>;

void add_hosts_that_differ(const StoredPolicies& these, const StoredPolicies& those,
                           std::set<std::string>& hosts) {
  for (const auto& [key, policy] : these) {
    const auto other = those.find(key);
    if (other == those.end() || document_of(key, other->second) != document_of(key, policy))
      hosts.insert(key.host);
  }
}

}  // namespace

void Catalog::mirror(const Shelf::Contents& contents) {
  const StoredPolicies earlier = std::exchange(policies_, {});
  hosts_.clear();
  users_.clear();
  grants_.clear();
  arrivals_.clear();
  deletions_.clear();
  adopt(contents.entries);
  if (users_.empty() && grants_.empty()) renew_users();
  for (const std::string& host : contents.deleted_hosts) deletions_.try_emplace(host);

  std::erase_if(open_, [this](const auto& it) {
    if (find_entry(it.first) != nullptr) return false;
    gate_.remove_host(it.first);
    return true;
  });
  std::set<std::string> ruled;
  add_hosts_that_differ(earlier, policies_, ruled);
  add_hosts_that_differ(policies_, earlier, ruled);
  for (const std::string& name : host_names()) {
    if (!open_.contains(name)) {
      KOINE_CHECK(open_host(name));
    } else if (ruled.contains(name)) {
      renew_policies(name);
    }
    tell_gate_of(name);
  }
  ++progress_;
}

void Catalog::attach(Host& host) {
  ++progress_;
  if (host.name() == catalog_host) {
    shelf_.set_host(&host);
    return;
  }
  const auto open = open_.find(host.name());
  if (open == open_.end() || find_entry(host.name()) == nullptr) return;
  open->second.host = &host;
  // They may have changed since it was opened.
  host.topology().replace_policies(open->second.policies);
  tell_gate_of(host.name());
}

void Catalog::detach(const std::string& name) {
  ++progress_;
  if (name == catalog_host) {
    shelf_.set_host(nullptr);
    ++tenure_;
  } else if (const auto open = open_.find(name); open != open_.end()) {
    open->second.host = nullptr;
    if (gate_.has_host(name)) gate_.add_absent_host(name);
  }
}

}  // namespace koine
