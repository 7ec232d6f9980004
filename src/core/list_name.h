#pragma once

#include <string>

#include "core/list_types.h"

// The names of the queues that lists are. A list whose key cannot be a queue's name, or is in
// another space than 0, has a hidden one, by which nothing but a list can be found.
namespace koine {

[[nodiscard]] inline bool is_hidden_name(std::string_view name) { return name.starts_with('\0'); }

[[nodiscard]] inline bool is_valid_queue_name(std::string_view name) {
  return !name.empty() && name.size() <= name_size_max && !is_hidden_name(name);
}

/// The view is of the key, or of `storage`.
[[nodiscard]] std::string_view queue_name_of(ListKey key, std::string& storage);
[[nodiscard]] ListKey list_key_of(std::string_view queue_name);

}  // namespace koine
