#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>

#include "base/result.h"
#include "koine/error.h"

namespace koine::sdk {

struct Fault {
  enum class Kind : std::uint8_t {
    /// The connection failed or the broker is not ready. The transport is of no further use, and a
    /// new one may succeed.
    Lost,
    /// The URL is wrong or the broker said no, so asking again would change nothing.
    Refused,
    /// The binding has no way to do it.
    Unsupported,
    /// The delivery is no longer ours, and nothing was changed.
    Expired,
  };

  Kind kind;
  /// Never holds a password.
  std::string message;
};

template <typename T>
using Outcome = Result<T, Fault>;

template <typename... Args>
[[nodiscard]] Fault lost(fmt::format_string<Args...> format, Args&&... arguments) {
  return {Fault::Kind::Lost, fmt::vformat(format, fmt::make_format_args(arguments...))};
}

template <typename... Args>
[[nodiscard]] Fault refused(fmt::format_string<Args...> format, Args&&... arguments) {
  return {Fault::Kind::Refused, fmt::vformat(format, fmt::make_format_args(arguments...))};
}

template <typename... Args>
[[nodiscard]] Fault unsupported(fmt::format_string<Args...> format, Args&&... arguments) {
  return {Fault::Kind::Unsupported, fmt::vformat(format, fmt::make_format_args(arguments...))};
}

[[nodiscard]] inline Fault expired() { return {Fault::Kind::Expired, "reservation expired"}; }

/// A broker that is full says so under the same code as it refuses for good, so only its text
/// tells.
[[nodiscard]] inline bool tells_of_a_connection_limit(std::string_view text) {
  return text.find("connection limit") != std::string_view::npos ||
         text.find("too many connections") != std::string_view::npos;
}

/// Where a result leaves the SDK, its failure becomes an exception.
template <typename T, typename E>
T or_throw(Result<T, E>&& result) {
  if (!result) throw Error(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

}  // namespace koine::sdk
