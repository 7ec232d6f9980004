#pragma once

#include <fmt/core.h>

#include <string>

#include "core/error.h"
#include "wire/amqp10/composites.h"

namespace koine::amqp10 {

namespace condition {
inline constexpr std::string_view decode_error = "amqp:decode-error";
inline constexpr std::string_view forced = "amqp:connection:forced";
inline constexpr std::string_view framing_error = "amqp:connection:framing-error";
inline constexpr std::string_view handle_in_use = "amqp:session:handle-in-use";
inline constexpr std::string_view illegal_state = "amqp:illegal-state";
inline constexpr std::string_view invalid_field = "amqp:invalid-field";
inline constexpr std::string_view limit_exceeded = "amqp:resource-limit-exceeded";
inline constexpr std::string_view locked = "amqp:resource-locked";
inline constexpr std::string_view not_allowed = "amqp:not-allowed";
inline constexpr std::string_view not_found = "amqp:not-found";
inline constexpr std::string_view not_implemented = "amqp:not-implemented";
inline constexpr std::string_view precondition_failed = "amqp:precondition-failed";
inline constexpr std::string_view resource_deleted = "amqp:resource-deleted";
inline constexpr std::string_view rolled_back = "amqp:transaction:rollback";
inline constexpr std::string_view too_large = "amqp:link:message-size-exceeded";
inline constexpr std::string_view unattached_handle = "amqp:session:unattached-handle";
inline constexpr std::string_view unauthorized = "amqp:unauthorized-access";
inline constexpr std::string_view unknown_transaction = "amqp:transaction:unknown-id";
}  // namespace condition

/// Why a frame was not carried out. Whoever gets it decides what it ends.
struct Refusal {
  /// Static text. Empty for a stall: nothing has changed, and the frame is offered again.
  std::string_view condition;
  std::string description;
  /// The same request may succeed later, as when the disk has room again.
  bool is_passing = false;

  [[nodiscard]] static Refusal stall() { return {}; }
  [[nodiscard]] bool is_stall() const { return condition.empty(); }
  [[nodiscard]] Fault to_fault() const { return {{condition}, description}; }
};

using Handled = Result<void, Refusal>;

template <typename... Args>
[[nodiscard]] Refusal refuse(std::string_view condition, fmt::format_string<Args...> format,
                             Args&&... arguments) {
  return {condition, fmt::vformat(format, fmt::make_format_args(arguments...))};
}

/// A client's text, made short and fit for a description or a log.
[[nodiscard]] std::string in_quotes(std::string_view text);

/// `subject` is the name that the client gave.
[[nodiscard]] Refusal to_refusal(Error error, std::string_view subject);

template <typename T>
Handled to_handled(const Answer<T>& answer, std::string_view subject) {
  if (answer) return {};
  return to_refusal(answer.error(), subject);
}

}  // namespace koine::amqp10
