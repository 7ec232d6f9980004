#pragma once

#include <fmt/core.h>

#include <string>
#include <utility>
#include <vector>

#include "base/result.h"

namespace koine::admin {

struct Reply {
  int status = 204;
  /// Static. Empty if there is no body.
  std::string_view content_type;
  std::string body;
  /// Requires: no value holds a line break.
  std::vector<std::pair<std::string_view, std::string>> headers;
};

struct Fault {
  /// 0 is no fault: the request waits, and its handler is called again with the same `Call`.
  int status = 0;
  /// A static word for programs.
  std::string_view error;
  std::string reason;

  [[nodiscard]] bool is_wait() const { return status == 0; }
};

template <typename T = void>
using Handled = Result<T, Fault>;
using Outcome = Handled<Reply>;

template <typename... Args>
[[nodiscard]] Fault bad_request(fmt::format_string<Args...> reason, Args&&... arguments) {
  return {400, "bad_request", fmt::format(reason, std::forward<Args>(arguments)...)};
}

template <typename... Args>
[[nodiscard]] Fault not_found(fmt::format_string<Args...> reason, Args&&... arguments) {
  return {404, "not_found", fmt::format(reason, std::forward<Args>(arguments)...)};
}

template <typename... Args>
[[nodiscard]] Fault conflict(fmt::format_string<Args...> reason, Args&&... arguments) {
  return {409, "conflict", fmt::format(reason, std::forward<Args>(arguments)...)};
}

}  // namespace koine::admin
