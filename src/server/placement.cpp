#include "server/placement.h"

#include <algorithm>

#include "access/gate.h"
#include "admin/catalog/storage.h"

namespace koine {

namespace {

/// From each host to its owner's id, which is empty if it has none.
using Owners = std::map<std::string, std::string, std::less<>>;

Owners owners_in(const postgres::Roll& roll, const HostNames& hosts) {
  Owners owners;
  for (const postgres::JournalRow& journal : roll.journals) {
    if (hosts.contains(journal.host))
      owners[journal.host] = roll.owner_of(journal) != nullptr ? journal.owner : "";
  }
  return owners;
}

std::ptrdiff_t load_of(const Owners& owners, const std::string& broker) {
  return std::ranges::count_if(owners, [&broker](const auto& it) {
    return it.second == broker && it.first != catalog_host;
  });
}

/// Null if no broker takes hosts.
const postgres::BrokerRow* least_loaded(const postgres::Roll& roll, const Owners& owners) {
  const auto found =
      std::ranges::min_element(roll.brokers, {}, [&owners](const postgres::BrokerRow& it) {
        return std::pair(!it.is_taking, load_of(owners, it.id));
      });
  return found != roll.brokers.end() && found->is_taking ? &*found : nullptr;
}

}  // namespace

std::map<std::string, std::string> heirs_of(const postgres::Roll& roll, const HostNames& hosts) {
  Owners owners = owners_in(roll, hosts);
  std::map<std::string, std::string> heirs;
  for (auto& [host, owner] : owners) {
    const postgres::BrokerRow* heir =
        owner.empty() && host != catalog_host ? least_loaded(roll, owners) : nullptr;
    if (heir != nullptr) heirs[host] = owner = heir->id;
  }
  const auto catalog = owners.find(catalog_host);
  const auto main = owners.find(Gate::default_host);
  if (catalog != owners.end() && catalog->second.empty() && main != owners.end() &&
      !main->second.empty())
    heirs[catalog->first] = main->second;
  return heirs;
}

std::optional<std::string> host_to_give_up(const postgres::Roll& roll, const HostNames& hosts,
                                           const std::string& broker) {
  const Owners owners = owners_in(roll, hosts);
  if (std::ranges::any_of(owners, [](const auto& it) { return it.second.empty(); }))
    return std::nullopt;
  const auto owns = [&](std::string_view host) {
    return owners.contains(host) && owners.find(host)->second == broker;
  };
  if (owns(catalog_host) && owners.contains(Gate::default_host) && !owns(Gate::default_host))
    return std::string(catalog_host);

  const postgres::BrokerRow* idlest = least_loaded(roll, owners);
  if (idlest == nullptr || load_of(owners, broker) < load_of(owners, idlest->id) + 2)
    return std::nullopt;
  // The default host has most clients, so it stays.
  for (const auto& [host, owner] : owners) {
    if (owner == broker && host != catalog_host && host != Gate::default_host) return host;
  }
  return std::nullopt;
}

}  // namespace koine
