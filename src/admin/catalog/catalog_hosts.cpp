#include <algorithm>

#include "admin/catalog/catalog.h"
#include "base/log/log.h"
#include "core/host.h"

// How hosts come and go.
namespace koine {

bool Catalog::is_deleting_hosts() const {
  return std::ranges::any_of(
      deletions_, [](const auto& it) { return it.second.stage != Deletion::Stage::Failed; });
}

Result<void> Catalog::open_hosts() {
  const auto stored = storage_.host_names();
  KOINE_TRY(stored);
  for (const std::string& name : *stored) {
    if (name == catalog_host || find_entry(name) != nullptr) continue;
    log::warning("virtual host '{}' is not configured, so its data is kept but not served", name);
  }
  for (const std::string& name : host_names()) {
    if (const auto gone = await_deletion(name); !gone) return Failure{gone.error().reason};
    KOINE_TRY(open_host(name));
    tell_gate_of(name);
  }
  return {};
}

void Catalog::tell_gate_of(const std::string& host) {
  if (Host* served = find_host(host)) {
    gate_.add_host(*served, find_entry(host)->default_type);
  } else {
    gate_.add_absent_host(host);
  }
}

Result<void> Catalog::open_host(const std::string& name) {
  auto policies = HostPolicies(configured_.domains).with(gather_policies(name));
  const Result<Host*> host = storage_.open_host(name, policies);
  KOINE_TRY(host);
  open_[name] = {*host, std::move(policies)};
  return {};
}

std::vector<Policy> Catalog::gather_policies(const std::string& host) const {
  std::vector<Policy> policies;
  for (const Policy& policy : configured_.policies) {
    if (policy.host == host && !is_stored(PolicyKey::of(policy))) policies.push_back(policy);
  }
  for (auto it = policies_.lower_bound({host}); it != policies_.end() && it->first.host == host;
       ++it)
    policies.push_back(it->second);
  return policies;
}

admin::Handled<> Catalog::prepare_hosts(const CatalogChange& change) {
  bool has_opened = false;
  for (const auto& [name, entry] : change.hosts) {
    if (!entry || open_.contains(name)) continue;
    KOINE_TRY(await_deletion(name));
    if (std::exchange(has_opened, true)) {
      ++progress_;
      return admin::Fault{};
    }
    if (const Result<void> opened = open_host(name); !opened)
      return admin::Fault{500, "internal_error", opened.error().message};
  }
  return {};
}

admin::Handled<> Catalog::await_deletion(const std::string& host) const {
  const auto found = deletions_.find(host);
  if (found == deletions_.end()) return {};
  if (found->second.stage != Deletion::Stage::Failed) return admin::Fault{};
  return admin::Fault{500, "internal_error", found->second.failure};
}

void Catalog::close_host(const std::string& name) {
  Host* host = open_.extract(name).mapped().host;
  gate_.remove_host(name);
  arrivals_.erase(name);
  // A shared storage closes by itself a host that is no longer listed.
  if (storage_.is_shared()) host = nullptr;
  deletions_[name] = {host, shelf_.barrier()};
  if (host == nullptr) return;
  for (const auto& [id, party] : host->context().parties) party->evict();
}

bool Catalog::is_due(const Deletion& deletion) const {
  if (!is_kept_here()) return false;
  switch (deletion.stage) {
    case Deletion::Stage::Waiting:
      // Were the journal to go first, a crash would bring the host back empty.
      return shelf_.has_reached(deletion.barrier) &&
             (deletion.host == nullptr || deletion.host->context().parties.empty());
    case Deletion::Stage::Removed: return true;
    // Until then a start would remove whatever has the name.
    case Deletion::Stage::Forgetting: return shelf_.has_reached(deletion.barrier);
    case Deletion::Stage::Removing:
    case Deletion::Stage::Failed: return false;
  }
  KOINE_UNREACHABLE();
}

void Catalog::remove_journal(const std::string& name) {
  deletions_.at(name).stage = Deletion::Stage::Removing;
  storage_.delete_host(name, [this, name, tenure = tenure_](const Result<void>& removed) {
    if (tenure != tenure_) return;
    ++progress_;
    Deletion& deletion = deletions_.at(name);
    deletion.stage = removed ? Deletion::Stage::Removed : Deletion::Stage::Failed;
    if (removed) return;
    deletion.failure = fmt::format(
        "virtual host '{}' is deleted, but its data is not: {}; the next start tries again", name,
        removed.error().message);
    log::error("{}", deletion.failure);
  });
}

bool Catalog::has_work() const {
  return std::ranges::any_of(deletions_, [this](const auto& it) { return is_due(it.second); });
}

void Catalog::advance() {
  for (const auto& [name, open] : open_) {
    // The host may finish in this turn, and tells nobody.
    if (open.host != nullptr && open.host->topology().is_applying_policies()) ++progress_;
  }
  progress_ += std::erase_if(arrivals_, [this](const auto& arrival) {
    if (!shelf_.has_reached(arrival.second)) return false;
    tell_gate_of(arrival.first);
    return true;
  });
  progress_ += std::erase_if(deletions_, [this](const auto& it) {
    return it.second.stage == Deletion::Stage::Forgetting && is_due(it.second);
  });
  for (auto& [name, deletion] : deletions_) {
    if (!is_due(deletion)) continue;
    if (deletion.stage == Deletion::Stage::Waiting) {
      remove_journal(name);
    } else {
      shelf_.forget_deletion(name);
      deletion = {nullptr, shelf_.barrier(), Deletion::Stage::Forgetting};
    }
  }
}

}  // namespace koine
