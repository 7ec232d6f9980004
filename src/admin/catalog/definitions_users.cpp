#include <fmt/core.h>

#include "admin/catalog/definitions_sections.h"

namespace koine::sections {
namespace {

Result<StoredPassword> read_password_hash(const JsonObject& item) {
  const std::string hash = item.text_or("password_hash", "");
  const std::string algorithm = item.text_or("hashing_algorithm", "sha256");
  if (hash.empty()) return Failure{"it has no password"};
  if (!algorithm.ends_with("sha256") && !algorithm.ends_with("sha512") &&
      !algorithm.ends_with("md5") && algorithm != "argon2id") {
    return Failure{fmt::format("hashing_algorithm '{}' is not supported", algorithm)};
  }
  Result<StoredPassword> stored = StoredPassword::from_hash(hash);
  if (!stored) return Failure{"its password_hash is neither Argon2id nor one of RabbitMQ's"};
  return stored;
}

}  // namespace

void read_user(const JsonObject& item, Definitions& definitions) {
  const std::string name = item.text("name");
  if (name.empty()) item.fail("name", "must not be empty");
  const std::string subject = fmt::format("user '{}'", name);
  // One that cannot log in is defined all the same: a broker with no users lets everyone in.
  User& user = definitions.users[name] = {.default_host = item.text_or("default_host", "/"),
                                          .has_full_rights = item.flag_or("full_rights", false),
                                          .tags = read_tags(item)};
  definitions.passwords.erase(name);
  const std::string password = item.text_or("password", "");
  if (!password.empty() && item.text_or("password_hash", "").empty()) {
    definitions.passwords[name] = password;
  } else if (const Result<StoredPassword> hashed = read_password_hash(item)) {
    user.password = *hashed;
  } else {
    omit(definitions, subject, hashed.error().message + ", so it cannot log in");
  }
  if (name == "guest" && (user.password || definitions.passwords.contains(name))) {
    omit(definitions, subject, "it is not confined to localhost, as it is by default in RabbitMQ");
  }
  omit_others(definitions, subject, item,
              {"name", "password", "password_hash", "hashing_algorithm", "tags", "full_rights",
               "default_host", "source"});
}

void read_grant(const JsonObject& item, Definitions& definitions) {
  const GrantKey key{read_host(item, definitions), item.text("user")};
  const std::string subject = describe("permissions of user", key.user, key.host);
  Permissions& permissions = definitions.grants[key] = {};
  for (const Right right : all_rights) {
    if (permissions.grant(right, item.text(name_of(right)))) continue;
    omit(definitions, subject,
         fmt::format("RE2 cannot compile the '{}' pattern, so that right is denied",
                     name_of(right)));
  }
  omit_others(definitions, subject, item, {"user", "vhost", "configure", "write", "read"});
}

void read_users(const JsonObject& root, Definitions& definitions) {
  for (const JsonObject& item : root.objects("users")) read_user(item, definitions);
  for (const JsonObject& item : root.objects("permissions")) read_grant(item, definitions);
  for (const JsonObject& item : root.objects("topic_permissions")) {
    omit(definitions,
         describe("topic permissions of user", item.text("user"), item.text_or("vhost", "/")),
         fmt::format("they are not supported, so no routing key of exchange '{}' is restricted",
                     item.text_or("exchange", "")));
  }
}

}  // namespace koine::sections
