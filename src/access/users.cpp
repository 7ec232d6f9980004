#include "access/users.h"

namespace koine {

void Users::define_with_full_rights(const std::string& name, const std::string& password) {
  by_name[name] = {.password = StoredPassword::in_memory(password), .has_full_rights = true};
  std::erase_if(access_keys, [&name](const auto& entry) { return entry.second.user == name; });
  access_keys[name] = {password, name};
}

}  // namespace koine
