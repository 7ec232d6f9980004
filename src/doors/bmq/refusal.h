#pragma once

#include <string>
#include <string_view>

#include "base/text.h"
#include "core/error.h"
#include "wire/bmq/control.h"

namespace koine::bmq {

/// Why a request failed.
struct Refusal {
  Category category = Category::Unknown;
  std::string message;
  /// Not a refusal after all: the request must wait and be tried again.
  bool is_stall = false;
};

template <typename T = void>
using Handled = Result<T, Refusal>;

[[nodiscard]] Refusal to_refusal(Error error, std::string_view queue);

}  // namespace koine::bmq
