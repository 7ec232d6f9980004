#include "access/rights.h"

#include "core/types.h"

namespace koine {

bool Rights::look_up(Right right, std::string_view name) {
  auto& allowed = allowed_.at(static_cast<std::size_t>(right));
  if (allowed.contains(name)) return true;
  if (!permissions_->allows(right, name)) return false;
  if (allowed.size() == remembered_names_max) allowed.clear();
  if (name.size() <= name_size_max) allowed.emplace(name);
  return true;
}

}  // namespace koine
