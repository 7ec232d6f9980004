#include <fmt/core.h>

#include "server/definitions_sections.h"

namespace koine::sections {
namespace {

Result<StoredPassword> read_password(const JsonObject& item) {
  const std::string hash = item.text_or("password_hash", "");
  const std::string password = item.text_or("password", "");
  const std::string algorithm = item.text_or("hashing_algorithm", "sha256");
  if (hash.empty() && password.empty()) return Failure{"it has no password"};
  if (hash.empty()) return StoredPassword::in_memory(password);
  if (!algorithm.ends_with("sha256") && !algorithm.ends_with("sha512") &&
      !algorithm.ends_with("md5")) {
    return Failure{fmt::format("hashing_algorithm '{}' is not supported", algorithm)};
  }
  Result<StoredPassword> stored = StoredPassword::from_hash(hash);
  if (!stored) return Failure{"its password_hash is not one of RabbitMQ's"};
  return stored;
}

void read_user(const JsonObject& item, Definitions& definitions) {
  const std::string name = item.text("name");
  if (name.empty()) item.fail("name", "must not be empty");
  const std::string subject = fmt::format("user '{}'", name);
  // One that cannot log in is defined all the same: a broker with no users lets everyone in.
  User& user = definitions.users[name];
  if (const Result<StoredPassword> password = read_password(item)) {
    user.password = *password;
  } else {
    user.password.reset();
    omit(definitions, subject, password.error().message + ", so it cannot log in");
  }
  if (name == "guest" && user.password) {
    omit(definitions, subject, "it is not confined to localhost, as it is by default in RabbitMQ");
  }
  omit_others(definitions, subject, item,
              {"name", "password", "password_hash", "hashing_algorithm"});
}

void read_permission(const JsonObject& item, Definitions& definitions) {
  const std::string name = item.text("user");
  const std::string host = read_host(item, definitions);
  const std::string subject = describe("permissions of user", name, host);
  Permissions permissions;
  for (const Right right : all_rights) {
    if (permissions.grant(right, item.text(name_of(right)))) continue;
    omit(definitions, subject,
         fmt::format("RE2 cannot compile the '{}' pattern, so that right is denied",
                     name_of(right)));
  }
  omit_others(definitions, subject, item, {"user", "vhost", "configure", "write", "read"});
  if (const auto user = definitions.users.find(name); user != definitions.users.end()) {
    user->second.permissions[host] = std::move(permissions);
  } else {
    omit(definitions, subject, "the file does not define that user");
  }
}

}  // namespace

void read_users(const JsonObject& root, Definitions& definitions) {
  for (const JsonObject& item : root.objects("users")) read_user(item, definitions);
  for (const JsonObject& item : root.objects("permissions")) read_permission(item, definitions);
  for (const JsonObject& item : root.objects("topic_permissions")) {
    omit(definitions,
         describe("topic permissions of user", item.text("user"), item.text_or("vhost", "/")),
         fmt::format("they are not supported, so no routing key of exchange '{}' is restricted",
                     item.text_or("exchange", "")));
  }
}

}  // namespace koine::sections
