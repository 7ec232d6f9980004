#pragma once

#include <string>

#include "core/error.h"
#include "wire/kafka/error_code.h"

namespace koine::kafka {

struct Refusal {
  ErrorCode code{};
  std::string message;
  /// Not a refusal: the request is to be served again when the host has made progress.
  bool is_stall = false;
};

template <typename T = void>
using Handled = Result<T, Refusal>;

[[nodiscard]] Refusal to_refusal(Error error, std::string_view topic);
[[nodiscard]] Refusal no_transactions();

template <typename T>
Handled<> handled(const Answer<T>& answer, std::string_view topic) {
  if (!answer) return to_refusal(answer.error(), topic);
  return {};
}

}  // namespace koine::kafka
