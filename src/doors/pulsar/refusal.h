#pragma once

#include <string>

#include "core/error.h"
#include "wire/pulsar/commands.h"

namespace koine::pulsar {

struct Refusal {
  ServerError code{};
  std::string message;
  /// Not a refusal: the request is to be served again when the host has made progress.
  bool is_stall = false;
};

template <typename T = void>
using Handled = Result<T, Refusal>;

[[nodiscard]] Refusal to_refusal(Error error, std::string_view queue);
/// Also for a bad name, because the C++ client takes InvalidTopicName for a passing fault.
[[nodiscard]] Refusal not_allowed(std::string_view reason);
[[nodiscard]] Refusal no_transactions();

template <typename T>
Handled<> handled(const Answer<T>& answer, std::string_view queue) {
  if (!answer) return to_refusal(answer.error(), queue);
  return {};
}

}  // namespace koine::pulsar
