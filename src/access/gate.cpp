#include "access/gate.h"

#include <sodium.h>

#include <algorithm>
#include <array>

#include "base/log/log.h"
#include "base/text.h"
#include "core/host.h"

namespace koine {

void Gate::add_host(Host& host, QueueType default_type) {
  hosts_[host.name()] = {&host, default_type};
  now_ = &host.now();
}

bool Gate::is_here(std::string_view host) const {
  const auto found = hosts_.find(host);
  return found != hosts_.end() && found->second.first != nullptr;
}

void Gate::set_users(Users users, Worker& hashing) {
  users_ = std::make_shared<Users>(std::move(users));
  passwords_.set_users(users_, hashing);
}

Result<Principal, LoginDenial> Gate::log_in(Login& login, std::string_view user,
                                            std::string_view password) {
  if (is_open_to_all()) return principal_for(user);
  switch (passwords_.check(login, user, password)) {
    case PasswordChecker::Finding::Correct: return principal_for(user);
    case PasswordChecker::Finding::Pending: return LoginDenial::Pending;
    case PasswordChecker::Finding::Wrong: break;
  }
  log::warning("{} failed to log in as '{}': {}", login.peer(), shortened(user, name_size_max),
               users_->by_name.contains(user) ? "wrong password" : "no such user");
  return LoginDenial::BadCredentials;
}

Result<Principal, LoginDenial> Gate::log_in_signed(const Link& link, std::string_view key_id,
                                                   std::string_view signature,
                                                   const Sign& sign) const {
  if (is_open_to_all()) return principal_for(key_id);
  const auto key = users_->access_keys.find(key_id);
  const bool is_known =
      key != users_->access_keys.end() && users_->by_name.contains(key->second.user);
  // An unknown key takes as long as a wrong signature.
  const std::string expected = sign(is_known ? key->second.secret : "no such key");
  if (is_known && !expected.empty() && is_same_secret(expected, signature)) {
    return principal_for(key->second.user);
  }
  log::warning("{} failed to log in with access key '{}': {}", link.peer(),
               shortened(key_id, name_size_max), is_known ? "wrong signature" : "no such key");
  return LoginDenial::BadCredentials;
}

std::vector<std::string> Gate::hosts_of(const Principal& principal) const {
  std::vector<std::string> names;
  const User* user = user_of(principal);
  for (const auto& [name, served] : hosts_) {
    if (user != nullptr && user->may_enter(name)) names.push_back(name);
  }
  return names;
}

std::size_t Gate::full_host_count() const {
  return std::ranges::count_if(hosts_, [](const auto& it) {
    return it.second.first != nullptr && it.second.first->recorder().is_disk_full();
  });
}

WallTime Gate::wall_time() const { return now_->wall; }

std::optional<Principal> Gate::act_as(std::string_view user) const {
  if (!is_open_to_all() && !users_->by_name.contains(user)) return std::nullopt;
  return principal_for(user);
}

Principal Gate::principal_for(std::string_view user) const {
  if (is_open_to_all()) return {user, std::make_shared<User>(User{.has_full_rights = true}), false};
  return {user, {users_, &users_->by_name.find(user)->second}, true};
}

const User* Gate::user_of(const Principal& principal) const {
  if (is_open_to_all()) return principal.user_.get();
  const auto found = users_->by_name.find(principal.name());
  return principal.is_checked_ && found != users_->by_name.end() ? &found->second : nullptr;
}

Result<std::unique_ptr<HostHandle>, Denial> Gate::open(const Principal& principal,
                                                       std::string_view host, Link& link) const {
  // The broker that relays a client has let it in, and so has not told it of this refusal.
  const auto refuse = [&link](Denial denial) {
    if (link.hop_count() > 0) link.arrive();
    return denial;
  };
  if (link.is_surplus()) return refuse(Denial::TooManyConnections);
  const auto found = hosts_.find(host);
  if (found == hosts_.end()) return refuse(Denial::NoSuchHost);
  const User* user = user_of(principal);
  if (user == nullptr || !user->may_enter(host)) return refuse(Denial::HostForbidden);
  Rights rights = user->has_full_rights ? Rights() : Rights(user->permissions.find(host)->second);
  const auto [served, default_type] = found->second;
  if (served == nullptr) link.divert(host);
  if (link.diversion()) return Denial::NoSuchHost;
  link.arrive();
  return std::make_unique<HostHandle>(*served, link, principal.name(), std::move(rights), sync_,
                                      default_type);
}

}  // namespace koine
