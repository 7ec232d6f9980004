#pragma once

#include "access/arguments.h"

namespace koine {

/// The name of a declared property in which they differ, or nothing.
[[nodiscard]] std::string_view difference(const QueueSpec& one, const QueueSpec& other);
[[nodiscard]] std::string_view difference(const ExchangeSpec& one, const ExchangeSpec& other);

}  // namespace koine
