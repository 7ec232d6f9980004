#include "admin/catalog/definitions_sections.h"
#include "admin/rabbitmq/handlers.h"
#include "admin/rabbitmq/listing.h"
#include "admin/rabbitmq/shapes.h"

namespace koine::admin::rabbitmq {
namespace {

Json user_shape(const Catalog& catalog, const std::string& name, const User& user) {
  Json shape = declaration_of(name, user);
  shape["source"] = source_name(catalog.configured().users.by_name.contains(name));
  return shape;
}

Outcome list_users_that(Call& call, bool (*is_wanted)(const User&)) {
  const Handled<Listing*> found = Listing::of(call);
  KOINE_TRY(found);
  Listing& listing = **found;
  const Catalog& catalog = catalog_of(call);
  KOINE_TRY(listing.tour.see_users(call, [&](const std::string& name, const User& user) {
    if (is_wanted(user) && listing.admits(name)) listing.add(user_shape(catalog, name, user));
  }));
  return listing.finish(call);
}

/// What the body leaves out stays as it was.
void keep_unsaid(const JsonObject& body, const User& before, User& user) {
  if (body.find("tags") == nullptr) user.tags = before.tags;
  if (body.find("full_rights") == nullptr) user.has_full_rights = before.has_full_rights;
  if (body.find("default_host") == nullptr) user.default_host = before.default_host;
  if (body.find("password") == nullptr && body.find("password_hash") == nullptr)
    user.password = before.password;
}

}  // namespace

Outcome list_users(Call& call) {
  return list_users_that(call, [](const User&) { return true; });
}

Outcome list_users_without_permissions(Call& call) {
  return list_users_that(
      call, [](const User& it) { return !it.has_full_rights && it.permissions.empty(); });
}

Outcome get_user(Call& call) {
  const Handled<const User*> user = require_user(call, call.part(0));
  KOINE_TRY(user);
  return item_reply(call, user_shape(catalog_of(call), call.part(0), **user));
}

Handled<> put_user(Call& call, Plan& plan) {
  Catalog& catalog = catalog_of(call);
  const std::string& name = call.part(0);
  Body body(call);
  overlay(body.fields(), {{"name", {name}}});
  Definitions read;
  sections::read_user(*body, read);
  User& user = read.users[name];
  if (const std::string hash = body->text_or("password_hash", ""); !hash.empty()) {
    if (!user.password) body->fail("password_hash", "is neither Argon2id nor one of RabbitMQ's");
    if (!body->text_or("password", "").empty()) body->fail("password", "must not come with a hash");
  }
  if (body->find("default_host") != nullptr && catalog.find_entry(user.default_host) == nullptr)
    body->fail("default_host", "names no virtual host");
  KOINE_TRY(body.check());

  const User* before = catalog.find_user(name);
  if (before != nullptr) keep_unsaid(*body, *before, user);
  if (const auto password = read.passwords.find(name); password != read.passwords.end()) {
    const Handled<StoredPassword> hashed = plan.hashing.hash(catalog, password->second);
    KOINE_TRY(hashed);
    user.password = *hashed;
  }
  plan.change.users[name] = std::move(user);
  plan.creates = before == nullptr;
  return {};
}

Handled<> delete_user(Call& call, Plan& plan) {
  KOINE_TRY(require_user(call, call.part(0)));
  plan.change.users.try_emplace(call.part(0));
  return {};
}

Handled<> delete_users(Call& call, Plan& plan) {
  const Body body(call);
  KOINE_TRY(body.check());
  const Value* value = body->find("users");
  const Array* names = value != nullptr ? value->get_if<Array>() : nullptr;
  if (names == nullptr) return bad_request("users must be a list of names.");
  for (const Value& item : *names) {
    const auto* name = item.get_if<std::string>();
    if (name == nullptr) return bad_request("users must be a list of names.");
    if (catalog_of(call).find_user(*name) != nullptr) plan.change.users.try_emplace(*name);
  }
  return {};
}

}  // namespace koine::admin::rabbitmq
