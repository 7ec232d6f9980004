#include "sdk/otlp/settings.h"

#include <boost/algorithm/string/split.hpp>

#include "base/ambient.h"
#include "base/percent.h"
#include "base/text.h"
#include "envelope/codec.h"

namespace koine::sdk {
namespace {

constexpr int otlp_timeout_ms_usual = 10'000;

std::string otel_variable(const std::string& name) {
  return std::string(envelope::trimmed(environment_variable(name)));
}

/// That for traces, or else that for all signals.
std::string exporter_variable(const std::string& name) {
  const std::string own = otel_variable("OTEL_EXPORTER_OTLP_TRACES_" + name);
  return own.empty() ? otel_variable("OTEL_EXPORTER_OTLP_" + name) : own;
}

std::string traces_url(std::string base) {
  if (base.empty()) {
    std::string whole = otel_variable("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT");
    if (!whole.empty()) return whole;
    base = otel_variable("OTEL_EXPORTER_OTLP_ENDPOINT");
  }
  if (base.empty()) base = "http://localhost:4318";
  if (base.ends_with('/')) base.pop_back();
  return base.ends_with("/v1/traces") ? base : base + "/v1/traces";
}

Outcome<std::vector<std::string>> read_otlp_headers(const std::string& list) {
  std::vector<std::string> pairs;
  boost::algorithm::split(pairs, list, [](char character) { return character == ','; });
  std::vector<std::string> headers{"Content-Type: application/json"};
  for (const std::string_view pair : pairs) {
    if (envelope::is_blank(pair)) continue;
    const std::size_t equals = pair.find('=');
    const std::string_view name = envelope::trimmed(pair.substr(0, equals));
    const std::string value = percent_decoded(envelope::trimmed(pair.substr(equals + 1)));
    if (equals == std::string_view::npos || name.empty() ||
        percent_encoded(name, "!#$%&'*+^`|") != name || printable(value) != value) {
      return refused("OTEL_EXPORTER_OTLP_HEADERS must be name=value,name=value on one line");
    }
    headers.push_back(fmt::format("{}: {}", name, value));
  }
  return headers;
}

}  // namespace

Outcome<OtlpSettings> read_otlp_settings(OtlpOptions options) {
  Outcome<std::vector<std::string>> headers = read_otlp_headers(exporter_variable("HEADERS"));
  KOINE_TRY(headers);
  const std::string timeout = exporter_variable("TIMEOUT");
  const int timeout_ms =
      timeout.empty() ? otlp_timeout_ms_usual : parse_integer<int>(timeout).value_or(0);
  if (timeout_ms <= 0) {
    return refused("OTEL_EXPORTER_OTLP_TIMEOUT must be a number of milliseconds, not {}",
                   in_quotes(timeout));
  }
  if (options.service_name.empty()) options.service_name = otel_variable("OTEL_SERVICE_NAME");
  if (options.service_name.empty()) options.service_name = "unknown_service";
  return OtlpSettings{.http = {.url = traces_url(std::move(options.endpoint)),
                               .timeout = Millis(timeout_ms),
                               .authority_file = exporter_variable("CERTIFICATE"),
                               .certificate_file = exporter_variable("CLIENT_CERTIFICATE"),
                               .key_file = exporter_variable("CLIENT_KEY")},
                      .headers = std::move(*headers),
                      .service_name = std::move(options.service_name)};
}

}  // namespace koine::sdk
