#include "admin/rabbitmq/handlers.h"
#include "admin/rabbitmq/listing.h"
#include "admin/rabbitmq/shapes.h"
#include "base/text.h"

namespace koine::admin::rabbitmq {
namespace {

void add_permissions(Listing& listing, std::span<const std::string> hosts, const std::string& name,
                     const User& user) {
  for (const std::string& host : hosts) {
    if (user.may_enter(host) && listing.admits(name)) listing.add(permissions_in(host, name, user));
  }
}

/// Those that the path names.
Handled<Json> find_permissions(const Call& call) {
  KOINE_TRY(require_host(call, call.part(0), Role::Administrator));
  const Handled<const User*> user = require_user(call, call.part(1));
  KOINE_TRY(user);
  if ((*user)->may_enter(call.part(0)))
    return Json(permissions_in(call.part(0), call.part(1), **user));
  return not_found("The user {} has no permissions in virtual host {}.", in_quotes(call.part(1)),
                   in_quotes(call.part(0)));
}

Fault full_rights_fault(std::string_view user) {
  return bad_request("The user {} has full rights, which hold in every virtual host.",
                     in_quotes(user));
}

}  // namespace

Outcome list_permissions(Call& call) {
  const Handled<Listing*> listing = Listing::of(call);
  KOINE_TRY(listing);
  const Handled<std::vector<std::string>> hosts = hosts_for(call, Role::Administrator);
  KOINE_TRY(hosts);
  KOINE_TRY((*listing)->tour.see_users(call, [&](const std::string& name, const User& user) {
    add_permissions(**listing, *hosts, name, user);
  }));
  return (*listing)->finish(call);
}

Outcome list_user_permissions(Call& call) {
  const Handled<Listing*> listing = Listing::of(call);
  KOINE_TRY(listing);
  const Handled<const User*> user = require_user(call, call.part(0));
  KOINE_TRY(user);
  KOINE_TRY((*listing)->tour.go_on(
      call, [&] { return Handled<std::vector<std::string>>(catalog_of(call).host_names()); },
      [&](const std::string& host, Cursor&) {
        add_permissions(**listing, {&host, 1}, call.part(0), **user);
        return Handled<>();
      }));
  return (*listing)->finish(call);
}

Outcome get_permissions(Call& call) {
  const Handled<Json> permissions = find_permissions(call);
  KOINE_TRY(permissions);
  return item_reply(call, *permissions);
}

Handled<> put_permissions(Call& call, Plan& plan) {
  const GrantKey key{call.part(0), call.part(1)};
  const Body body(call);
  Permissions permissions;
  for (const Right right : all_rights) {
    const Result<void> granted = permissions.grant(right, body->text(name_of(right)));
    if (!granted) body->fail(name_of(right), granted.error().message);
  }
  KOINE_TRY(body.check());
  const Handled<Json> before = find_permissions(call);
  plan.creates = !before;
  if (before) {
    // Granting again what is configured, or what full rights give, is no change.
    const bool is_same = std::ranges::all_of(all_rights, [&](Right right) {
      return before->at(name_of(right)) == permissions.pattern_of(right);
    });
    if (is_same) return {};
    if (catalog_of(call).find_user(key.user)->has_full_rights) return full_rights_fault(key.user);
  }
  plan.change.grants[key] = std::move(permissions);
  return {};
}

Handled<> delete_permissions(Call& call, Plan& plan) {
  KOINE_TRY(find_permissions(call));
  const GrantKey key{call.part(0), call.part(1)};
  if (catalog_of(call).find_user(key.user)->has_full_rights) return full_rights_fault(key.user);
  plan.change.grants.try_emplace(key);
  return {};
}

}  // namespace koine::admin::rabbitmq
