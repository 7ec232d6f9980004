#pragma once

#include <string_view>

namespace koine {

[[nodiscard]] std::string_view version();

}  // namespace koine
