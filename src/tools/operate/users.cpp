#include <unistd.h>

#include <set>

#include "base/text.h"
#include "tools/client/terminal.h"
#include "tools/operate/commands.h"
#include "tools/operate/context.h"
#include "tools/operate/table.h"
#include "tools/operate/wording.h"

namespace koine::operate {
namespace {

std::string user_path(const UserOptions& options) {
  return "/api/users/" + percent_encoded(options.name);
}

std::string permissions_path(const std::string& host, const UserOptions& options) {
  return fmt::format("/api/permissions/{}/{}", percent_encoded(host),
                     percent_encoded(options.name));
}

Result<std::string> read_new_password() {
  Result<std::string> password = client::read_password("New password: ");
  KOINE_TRY(password);
  if (password->empty()) {
    return Failure{"the password is empty; type it when asked, or give it on standard input"};
  }
  if (::isatty(STDIN_FILENO) == 0) return password;
  const Result<std::string> again = client::read_password("Once more: ");
  if (again && *again == *password) return password;
  return Failure{"the two passwords differ"};
}

Result<void> put_json(Api& api, const std::string& path, const Json& body) {
  KOINE_TRY(api.call({.method = "PUT", .path = path, .body = ascii_json(body)}));
  return {};
}

std::string pattern_at(const Json& permissions, const char* right) {
  const std::string pattern = text_at(permissions, right);
  return pattern.empty() ? "(none)" : pattern;
}

std::string text_of_users(const Screen& screen, const Json& users) {
  Table table({{"USER", Fit::Wrap},
               {"TAGS", Fit::Wrap},
               {"SOURCE", Fit::Whole, true},
               {"HOST", Fit::Wrap},
               {"CONFIGURE", Fit::Wrap},
               {"WRITE", Fit::Wrap},
               {"READ", Fit::Wrap}});
  for (const Json& user : users) {
    std::vector<Cell> start{text_at(user, "name"), listed(user.at("tags")),
                            user.value("source", "")};
    const auto add = [&](const std::vector<Cell>& rights) {
      std::vector<Cell> row = std::exchange(start, {"", "", ""});
      row.insert(row.end(), rights.begin(), rights.end());
      table.add(std::move(row));
    };
    if (user.value("full_rights", false)) {
      add({"(all)", ".*", ".*", ".*"});
      continue;
    }
    if (user.at("permissions").empty()) add({"(none)", "", "", ""});
    for (const Json& it : user.at("permissions")) {
      add({text_at(it, "vhost"), pattern_at(it, "configure"), pattern_at(it, "write"),
           pattern_at(it, "read")});
    }
  }
  return table.text(screen);
}

bool concerns_every_host(const UserOptions& options) {
  return options.full_rights || !options.tags.empty();
}

Json changed_tags(const Json& user, const UserOptions& options, bool gives) {
  auto tags = user.at("tags").get<std::set<std::string>>();
  // Full rights show as this tag too. Sent back, it would outlast them.
  if (user.value("full_rights", false)) tags.erase("administrator");
  for (const std::string& tag : options.tags) {
    if (gives) {
      tags.insert(tag);
    } else {
      tags.erase(tag);
    }
  }
  return tags;
}

/// Gives or takes away full rights and tags.
Result<void> change_standing(Context& context, const UserOptions& options, bool gives) {
  const Result<Json> before = context.api.call({.path = user_path(options)});
  KOINE_TRY(before);
  const bool has_full_rights = options.full_rights ? gives : before->value("full_rights", false);
  Json standing{{"full_rights", has_full_rights}, {"tags", changed_tags(*before, options, gives)}};
  KOINE_TRY(put_json(context.api, user_path(options), standing));
  standing["user"] = options.name;
  const std::string tags = listed(standing.at("tags"));
  return context.tell(
      standing, fmt::format("{} now has {}{}.", in_quotes(options.name),
                            has_full_rights ? "full rights" : "only the rights that it was granted",
                            tags.empty() ? "" : ", and is tagged " + tags));
}

}  // namespace

Result<void> list_users(Context& context, const UserOptions&) {
  Result<Json> users = context.api.call({.path = "/api/users"});
  KOINE_TRY(users);
  const Result<Json> permissions = context.api.call({.path = "/api/permissions"});
  KOINE_TRY(permissions);
  for (Json& user : *users) {
    // A listing ends up in logs and tickets.
    user.erase("password_hash");
    user.erase("hashing_algorithm");
    Json own = Json::array();
    for (const Json& it : *permissions) {
      if (it.at("user") == user.at("name")) own.push_back(it);
    }
    user["permissions"] = std::move(own);
  }
  const Json json{{"users", *users}};
  if (users->empty()) {
    return context.tell(json,
                        "No user is defined, so any name and password have full rights. `koine "
                        "users add NAME --full-rights` makes the first.");
  }
  return context.report(json, text_of_users(context.screen, *users));
}

Result<void> add_user(Context& context, const UserOptions& options) {
  const Result<Json> existing = context.api.find(user_path(options));
  KOINE_TRY(existing);
  if (!existing->is_null()) {
    return Failure{
        fmt::format("user {} is already there; see `koine users set-password` and `grant`",
                    in_quotes(options.name))};
  }
  const Result<std::string> password = read_new_password();
  KOINE_TRY(password);
  Json user{{"password", *password}, {"tags", options.tags}, {"full_rights", options.full_rights}};
  if (!options.default_host.empty()) user["default_host"] = options.default_host;
  KOINE_TRY(put_json(context.api, user_path(options), user));
  return context.tell(
      {{"added", options.name}},
      fmt::format("Added user {}{}", in_quotes(options.name),
                  options.full_rights ? ", with full rights."
                                      : ". `koine users grant` lets it into a virtual host."));
}

Result<void> set_password(Context& context, const UserOptions& options) {
  // A PUT would add a user that is missing.
  KOINE_TRY(context.api.call({.path = user_path(options)}));
  const Result<std::string> password = read_new_password();
  KOINE_TRY(password);
  KOINE_TRY(put_json(context.api, user_path(options), {{"password", *password}}));
  return context.tell({{"changed", options.name}},
                      fmt::format("Changed the password of {}.", in_quotes(options.name)));
}

Result<void> delete_user(Context& context, const UserOptions& options) {
  KOINE_TRY(context.api.call({"DELETE", user_path(options)}));
  return context.tell({{"deleted", options.name}},
                      fmt::format("Deleted user {}.", in_quotes(options.name)));
}

Result<void> grant(Context& context, const UserOptions& options) {
  if (concerns_every_host(options)) return change_standing(context, options, /*gives=*/true);
  const Result<std::string> host = context.api.virtual_host();
  KOINE_TRY(host);
  const std::string path = permissions_path(*host, options);
  const Result<Json> before = context.api.find(path);
  KOINE_TRY(before);
  Json rights;
  Table facts = list_of_facts();
  for (const auto& [right, given] :
       {std::pair("configure", options.configure), std::pair("write", options.write),
        std::pair("read", options.read)}) {
    rights[right] = given.empty() && !before->is_null() ? text_at(*before, right) : given;
    add_fact(facts, right, pattern_at(rights, right));
  }
  KOINE_TRY(put_json(context.api, path, rights));
  rights["user"] = options.name;
  rights["vhost"] = *host;
  return context.report(
      rights, context.screen.paragraph(fmt::format("In virtual host {}, {} now has these rights:",
                                                   in_quotes(*host), in_quotes(options.name))) +
                  facts.text(context.screen));
}

Result<void> revoke(Context& context, const UserOptions& options) {
  if (concerns_every_host(options)) return change_standing(context, options, /*gives=*/false);
  const Result<std::string> host = context.api.virtual_host();
  KOINE_TRY(host);
  KOINE_TRY(context.api.call({"DELETE", permissions_path(*host, options)}));
  return context.tell({{"user", options.name}, {"revoked", *host}},
                      fmt::format("{} may no longer enter virtual host {}.",
                                  in_quotes(options.name), in_quotes(*host)));
}

}  // namespace koine::operate
