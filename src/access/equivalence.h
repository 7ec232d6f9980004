#pragma once

#include "access/arguments.h"

namespace koine {

/// The name of a declared property for which `found` will not do, or nothing.
[[nodiscard]] std::string_view difference(const QueueSpec& wanted, const QueueSpec& found);
[[nodiscard]] std::string_view difference(const ExchangeSpec& wanted, const ExchangeSpec& found);

}  // namespace koine
