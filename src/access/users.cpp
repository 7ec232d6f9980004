#include "access/users.h"

#include <algorithm>

namespace koine {

std::string_view tag_of(Role role) {
  switch (role) {
    case Role::Administrator: return "administrator";
    case Role::Policymaker: return "policymaker";
    case Role::Monitoring: return "monitoring";
  }
  KOINE_UNREACHABLE();
}

bool User::has_role(Role role) const {
  return has_full_rights || std::ranges::any_of(tags, [role](const std::string& tag) {
           return tag == tag_of(role) || tag == tag_of(Role::Administrator);
         });
}

void Users::define_with_full_rights(const std::string& name, const std::string& password) {
  by_name[name] = {.password = StoredPassword::in_memory(password), .has_full_rights = true};
  std::erase_if(access_keys, [&name](const auto& entry) { return entry.second.user == name; });
  access_keys[name] = {password, name};
}

}  // namespace koine
