#pragma once

#include "koine/json.h"
#include "sdk/http/client.h"

namespace koine::sdk {

/// SQS's JSON protocol. It is where SQS's errors become faults.
class SqsApi {
 public:
  explicit SqsApi(HttpClient http) : http_(std::move(http)) {}

  /// Shows that the endpoint answers and knows our keys. It needs no right.
  Outcome<void> greet();

  /// `queue` is for the text of an error. `wait` is how long the request asks to be held.
  Outcome<Json> call(std::string_view action, std::string_view queue, const Json& request,
                     Millis wait = {});

  /// Gives each entry its id, and succeeds only if every one of them has.
  Outcome<void> call_batch(std::string_view action, std::string_view queue,
                           std::string_view queue_url, Json entries);

 private:
  Outcome<HttpResponse> post(std::string_view action, const Json& request, Millis wait);
  Outcome<Json> read(std::string_view action, std::string_view queue,
                     const HttpResponse& response) const;

  HttpClient http_;
};

// An answer may have any shape, so these never throw.

/// Null if there is none.
[[nodiscard]] const Json& json_member(const Json& object, std::string_view name);
/// Empty if there is none, or it is no string.
[[nodiscard]] std::string_view json_text(const Json& object, std::string_view name);

}  // namespace koine::sdk
