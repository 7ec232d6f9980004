#include "server/user_settings.h"

#include <algorithm>

namespace koine {
namespace {

User& user_of(Config& config, const Setting& setting) {
  return config.users.by_name[setting.name(1)];
}

Result<std::string> secret_of(const Setting& setting) {
  Result<std::string> secret = setting.text();
  if (secret && secret->empty()) return Failure{"must not be empty"};
  return secret;
}

Result<void> set_password(User& user, const StoredPassword& password) {
  if (user.password) return Failure{"is one too many: give password or password_hash, not both"};
  user.password = password;
  return {};
}

void add_credentials(Schema& schema, Config& config) {
  schema.add("users.NAME.password", [&](const Setting& it) -> Result<void> {
    const Result<std::string> password = secret_of(it);
    KOINE_TRY(password);
    if (password->starts_with("$argon2")) return Failure{"holds a hash; call it password_hash"};
    return set_password(user_of(config, it), StoredPassword::in_memory(*password));
  });
  schema.add("users.NAME.password_hash", [&](const Setting& it) -> Result<void> {
    const Result<std::string> hash = secret_of(it);
    KOINE_TRY(hash);
    const Result<StoredPassword> password = StoredPassword::from_hash(*hash);
    KOINE_TRY(password);
    return set_password(user_of(config, it), *password);
  });
  schema.add("users.NAME.access_keys.NAME", [&](const Setting& it) -> Result<void> {
    const Result<std::string> secret = secret_of(it);
    KOINE_TRY(secret);
    const auto [key, is_new] =
        config.users.access_keys.try_emplace(it.name(3), AccessKey{*secret, it.name(1)});
    if (is_new) return {};
    return Failure{
        fmt::format("is already a key of user '{}'; choose another id", key->second.user)};
  });
}

void add_rights(Schema& schema, Config& config) {
  schema.add("users.NAME.default_host", [&](const Setting& it) {
    return assign(user_of(config, it).default_host, it.text());
  });
  schema.add_check("users.NAME.default_host", [&](const Setting& it) -> Result<void> {
    const User& user = user_of(config, it);
    KOINE_TRY(check_host(config, user.default_host));
    if (user.may_enter(user.default_host)) return {};
    return Failure{"names a host in which the user has no permissions"};
  });
  schema.add("users.NAME.full_rights", [&](const Setting& it) {
    return assign(user_of(config, it).has_full_rights, it.flag());
  });
  schema.add("users.NAME.tags",
             [&](const Setting& it) { return assign(user_of(config, it).tags, it.texts()); });
  schema.add_table("users.NAME.permissions.NAME", [&](const Setting& it) -> Result<void> {
    user_of(config, it).permissions.try_emplace(it.name(3));
    return {};
  });
  schema.add_check("users.NAME.permissions.NAME",
                   [&](const Setting& it) { return check_host(config, it.name(3)); });
  for (const Right right : all_rights) {
    schema.add(fmt::format("users.NAME.permissions.NAME.{}", name_of(right)),
               [&config, right](const Setting& it) -> Result<void> {
                 const Result<std::string> pattern = it.text();
                 KOINE_TRY(pattern);
                 return user_of(config, it).permissions[it.name(3)].grant(right, *pattern);
               });
  }
}

Result<void> check_user(const Config& config, const std::string& name) {
  const Users& users = config.users;
  if (name.empty()) return Failure{"must have a name"};
  const User& user = users.by_name.at(name);
  const auto is_theirs = [&name](const auto& key) { return key.second.user == name; };
  if (!user.password && name != config.bmq.user &&
      std::ranges::none_of(users.access_keys, is_theirs)) {
    return Failure{"cannot log in; give it a password_hash, a password or access_keys"};
  }
  if (user.has_full_rights && !user.permissions.empty()) {
    return Failure{"has both full_rights and permissions; keep one of the two"};
  }
  if (!user.has_full_rights && user.permissions.empty() && user.tags.empty()) {
    return Failure{
        "may do nothing; give it full_rights = true, or a table [users.NAME.permissions.\"/\"]"};
  }
  return {};
}

}  // namespace

Result<void> check_host(const Config& config, const std::string& host) {
  if (host == Gate::default_host || std::ranges::count(config.virtual_hosts, host) > 0) return {};
  if (config.definitions.hosts.contains(host)) return {};
  return Failure{fmt::format("names a host that is not served; add \"{}\" to virtual_hosts", host)};
}

void add_user_settings(Schema& schema, Config& config) {
  schema.add_table("users.NAME", [&](const Setting& it) -> Result<void> {
    config.users.by_name.try_emplace(it.name(1));
    return {};
  });
  schema.add_check("users.NAME", [&](const Setting& it) { return check_user(config, it.name(1)); });
  add_credentials(schema, config);
  add_rights(schema, config);
}

}  // namespace koine
