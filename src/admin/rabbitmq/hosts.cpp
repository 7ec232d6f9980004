#include "admin/catalog/definitions_sections.h"
#include "admin/catalog/documents.h"
#include "admin/rabbitmq/handlers.h"
#include "admin/rabbitmq/listing.h"
#include "admin/rabbitmq/shapes.h"

namespace koine::admin::rabbitmq {
namespace {

/// Requires: it exists.
Json host_shape(const Catalog& catalog, const std::string& name) {
  Json shape = document_of(name, *catalog.find_entry(name));
  shape["tracing"] = false;
  shape["cluster_state"][node_name] = "running";
  shape["source"] = source_name(catalog.configured().hosts.contains(name));
  return shape;
}

}  // namespace

Outcome list_hosts(Call& call) {
  const Handled<Listing*> found = Listing::of(call);
  KOINE_TRY(found);
  Listing& listing = **found;
  const Catalog& catalog = catalog_of(call);
  KOINE_TRY(listing.tour.go_on(
      call, [&] { return hosts_for(call, Role::Monitoring); },
      [&](const std::string& name, Cursor&) {
        if (catalog.find_entry(name) != nullptr && listing.admits(name))
          listing.add(host_shape(catalog, name));
        return Handled<>();
      }));
  return listing.finish(call);
}

Outcome get_host(Call& call) {
  KOINE_TRY(require_host(call, call.part(0), Role::Monitoring));
  return item_reply(call, host_shape(catalog_of(call), call.part(0)));
}

Handled<> put_host(Call& call, Plan& plan) {
  const Catalog& catalog = catalog_of(call);
  const std::string& name = call.part(0);
  const HostEntry* before = catalog.find_entry(name);
  Body body(call);
  body.keep_only({"description", "tags", "default_queue_type", "metadata"});
  body.fields().push_back({"name", {name}});
  Definitions read;
  if (before != nullptr) read.hosts[name].entry = *before;
  sections::read_host_entry(*body, read);
  KOINE_TRY(body.check());
  if (!read.omissions.empty()) return bad_request("{}.", read.omissions.front());

  const HostEntry& entry = read.hosts[name].entry;
  // Scripts make sure of a host by putting it, whether or not it is configured.
  if (before != nullptr && *before == entry && catalog.configured().hosts.contains(name)) return {};
  plan.change.hosts[name] = entry;
  plan.creates = before == nullptr;
  const std::string& creator = call.principal().name();
  if (const User* user = catalog.find_user(creator);
      plan.creates && user != nullptr && !user->has_full_rights) {
    Permissions& all = plan.change.grants[{name, creator}].emplace();
    for (const Right right : all_rights) std::ignore = all.grant(right, ".*");
  }
  return {};
}

Handled<> delete_host(Call& call, Plan& plan) {
  KOINE_TRY(require_host(call, call.part(0), Role::Administrator));
  plan.change.hosts.try_emplace(call.part(0));
  return {};
}

}  // namespace koine::admin::rabbitmq
