#include "access/name_pattern.h"
#include "admin/catalog/definitions_sections.h"
#include "admin/catalog/documents.h"
#include "admin/rabbitmq/handlers.h"
#include "admin/rabbitmq/listing.h"
#include "admin/rabbitmq/shapes.h"
#include "base/text.h"

namespace koine::admin::rabbitmq {
namespace {

/// It may hold schemas.
constexpr std::size_t policy_size_max = mebibyte;

bool is_about_operator_policies(const Call& call) {
  return call.request().path().starts_with("/api/operator-policies");
}

Handled<PolicyKey> policy_in_path(const Call& call) {
  KOINE_TRY(require_host(call, call.part(0), Role::Administrator));
  return PolicyKey{call.part(0), is_about_operator_policies(call), call.part(1)};
}

Json policy_shape(const Catalog& catalog, const Policy& policy) {
  const PolicyKey key = PolicyKey::of(policy);
  Json shape = document_of(key, policy);
  shape["source"] = source_name(!catalog.is_stored(key));
  return shape;
}

}  // namespace

Outcome list_policies(Call& call) {
  const Handled<Listing*> found = Listing::of(call);
  KOINE_TRY(found);
  Listing& listing = **found;
  KOINE_TRY(listing.tour.go_on(
      call, [&] { return hosts_for(call, Role::Administrator); },
      [&](const std::string& host, Cursor& cursor) {
        return sweep_policies(call, host, cursor, [&](const Policy& policy) {
          if (policy.is_operator == is_about_operator_policies(call) && listing.admits(policy.name))
            listing.add(policy_shape(catalog_of(call), policy));
        });
      }));
  return listing.finish(call);
}

Outcome get_policy(Call& call) {
  const Handled<PolicyKey> key = policy_in_path(call);
  KOINE_TRY(key);
  const Policy* policy = catalog_of(call).find_policy(*key);
  if (policy == nullptr) return not_found("There is no policy {}.", in_quotes(key->name));
  return item_reply(call, policy_shape(catalog_of(call), *policy));
}

Handled<> put_policy(Call& call, Plan& plan) {
  const Handled<PolicyKey> key = policy_in_path(call);
  KOINE_TRY(key);
  Body body(call, policy_size_max);
  body.keep_only({"pattern", "apply-to", "priority", "definition"});
  overlay(body.fields(), {{"name", {key->name}}, {"vhost", {key->host}}});
  Definitions read;
  sections::read_policy(*body, *body, key->is_operator, read);
  if (const auto made = NamePattern::compile(body->text("pattern")); !made)
    body->fail("pattern", made.error().message);
  if (body->object("definition").fields().empty()) body->fail("definition", "must have a key");
  KOINE_TRY(body.check());
  if (!read.omissions.empty()) return bad_request("{}.", printable(read.omissions.front()));
  plan.change.policies[*key] = std::move(read.policies.front());
  plan.creates = catalog_of(call).find_policy(*key) == nullptr;
  return {};
}

Handled<> delete_policy(Call& call, Plan& plan) {
  const Handled<PolicyKey> key = policy_in_path(call);
  KOINE_TRY(key);
  plan.change.policies.try_emplace(*key);
  return {};
}

}  // namespace koine::admin::rabbitmq
