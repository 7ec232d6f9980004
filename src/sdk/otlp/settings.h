#pragma once

#include <string>
#include <vector>

#include "koine/tracing.h"
#include "sdk/http/client.h"

namespace koine::sdk {

struct OtlpSettings {
  HttpSettings http;
  /// Each as `Name: value`. They may hold a key.
  std::vector<std::string> headers;
  std::string service_name;
};

/// Takes what `options` leaves open from OpenTelemetry's environment variables.
Outcome<OtlpSettings> read_otlp_settings(OtlpOptions options);

}  // namespace koine::sdk
