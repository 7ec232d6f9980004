#pragma once

#include <string>
#include <string_view>

#include "core/error.h"

namespace koine::redis {

/// Why a command was not carried out.
struct Refusal {
  /// Starts with its code, such as `ERR`.
  explicit Refusal(std::string its_text) : text(std::move(its_text)) {}
  explicit Refusal(Error its_cause);

  std::string text;
  /// Set if the host refused.
  std::optional<Error> cause;
};

/// How a command ended. It converts from the host's errors too, so `KOINE_TRY` takes either kind.
class [[nodiscard]] Outcome : public Result<void, Refusal> {
 public:
  Outcome() = default;
  Outcome(Refusal refusal) : Result(std::move(refusal)) {}
  Outcome(Error error) : Result(Refusal(error)) {}

  /// The command changed nothing, and may be tried again when the host has made progress.
  [[nodiscard]] bool is_stall() const { return !*this && error().cause == Error::Busy; }
};

template <typename T>
using Parsed = Result<T, Refusal>;

[[nodiscard]] Refusal syntax_error();
[[nodiscard]] Refusal wrong_type();
[[nodiscard]] Refusal not_an_integer();
[[nodiscard]] Refusal not_a_float();
[[nodiscard]] Refusal no_such_key();
[[nodiscard]] Refusal out_of_memory();
[[nodiscard]] Refusal reply_too_large();
[[nodiscard]] Refusal wrong_arity(std::string_view command);

}  // namespace koine::redis
