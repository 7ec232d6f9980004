#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <utility>

#include "base/time.h"
#include "koine/envelope.h"
#include "koine/json.h"
#include "sdk/transport/transport.h"

// Each line of input is an order, `{"op": NAME, ...}`. It is answered by `{"reply": ...}`, or by
// `{"error": TEXT, "kind": KIND}`. A line `{"event": NAME, ...}` may come at any time. A message's
// body is always in base64.

namespace koine::sdk::probe {

using Operation = std::function<Json(const Json& order)>;

/// One of these, at namespace scope, adds a file's operations.
struct Operations {
  Operations(std::initializer_list<std::pair<const std::string, Operation>> operations);
};

/// Any thread may call it.
void emit(std::string_view event, Json fields);

/// Carries a fault's kind into the answer.
struct Faulted : Error {
  explicit Faulted(const Fault& fault) : Error(fault.message), kind(fault.kind) {}
  Fault::Kind kind;
};

template <typename T>
T must(Outcome<T> outcome) {
  if (!outcome) throw Faulted(outcome.error());
  if constexpr (!std::is_void_v<T>) return std::move(*outcome);
}

[[nodiscard]] std::string body_of(const Json& order);
[[nodiscard]] Millis millis(const Json& order, const char* key, Millis otherwise = {});
/// From `[[name, value], ...]`.
[[nodiscard]] Extras extras_of(const Json& pairs);

/// For `{"op": "receive"}` and the rest. Gives the number by which orders name it.
int add_transport(std::unique_ptr<Transport> transport);

}  // namespace koine::sdk::probe
