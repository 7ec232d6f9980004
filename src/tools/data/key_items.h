#pragma once

#include "core/keys/key_space.h"
#include "tools/data/item.h"

// The key space as items, and back.
namespace koine::data {

/// Gives the number of keys.
[[nodiscard]] Result<std::uint64_t> give_keys(const keys::KeySpace& keys, const item::Sink& sink);

/// What adds the item to `keys`, as views of it. Whether each fits is not checked.
[[nodiscard]] std::vector<keys::Change> changes_for(const item::Key& given,
                                                    const keys::KeySpace& keys);

}  // namespace koine::data
