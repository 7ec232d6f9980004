#include "admin/calls/posted_head.h"

#include <algorithm>

namespace koine::admin {

bool has_long_name(const Value& value) {
  if (const auto* items = std::get_if<Array>(&value.data))
    return std::ranges::any_of(*items, has_long_name);
  const auto* fields = std::get_if<Table>(&value.data);
  return fields != nullptr && std::ranges::any_of(*fields, [](const Field& it) {
           return it.name.size() > name_size_max || has_long_name(it.value);
         });
}

}  // namespace koine::admin
