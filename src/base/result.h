#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "base/check.h"

namespace koine {

/// An operating error, worded for the person who must put it right.
struct Failure {
  std::string message;
};

/// A value, or the reason that there is none. Converts from either.
template <typename T, typename E = Failure>
class [[nodiscard]] Result {
 public:
  template <typename From = T>
    requires std::convertible_to<From, T> && (!std::same_as<std::remove_cvref_t<From>, E>) &&
             (!std::same_as<std::remove_cvref_t<From>, Result>)
  Result(From&& value) : state_(std::in_place_index<0>, std::forward<From>(value)) {}
  Result(E error) : state_(std::in_place_index<1>, std::move(error)) {}
  /// With a value for the caller to fill in.
  explicit Result(std::in_place_t) : state_(std::in_place_index<0>) {}

  explicit operator bool() const { return state_.index() == 0; }

  T& operator*() { return *checked(std::get_if<0>(&state_)); }
  const T& operator*() const { return *checked(std::get_if<0>(&state_)); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }
  [[nodiscard]] const E& error() const { return *checked(std::get_if<1>(&state_)); }

 private:
  template <typename Pointee>
  static Pointee* checked(Pointee* alternative) {
    KOINE_CHECK(alternative != nullptr);
    return alternative;
  }

  std::variant<T, E> state_;
};

/// Success, written `return {};`, or the reason for failure.
template <typename E>
class [[nodiscard]] Result<void, E> {
 public:
  Result() = default;
  Result(E error) : error_(std::move(error)) {}

  explicit operator bool() const { return !error_.has_value(); }

  [[nodiscard]] const E& error() const {
    KOINE_CHECK(error_.has_value());
    return *error_;
  }

 private:
  std::optional<E> error_;
};

}  // namespace koine

/// Returns the error of a failed `Result` from the enclosing function.
#define KOINE_TRY(expression)                                           \
  do {                                                                  \
    if (const auto& tried = (expression); !tried) return tried.error(); \
  } while (false)
