#pragma once

#include "tools/data/item.h"

namespace koine::data {

/// Fills in what a line may leave out, and refuses what no broker could have stored: the core and
/// the doors trust what they find in a store.
[[nodiscard]] Result<void> complete_and_validate(item::Item& item);

}  // namespace koine::data
