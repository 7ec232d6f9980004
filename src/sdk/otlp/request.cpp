#include "sdk/otlp/request.h"

#include "base/text.h"
#include "base/time.h"
#include "base/version.h"
#include "koine/json.h"

// OTLP writes ids in hexadecimal, enumerations as numbers and 64-bit integers as strings.

namespace koine::sdk {
namespace {

constexpr int otlp_kind_producer = 4;
constexpr int otlp_kind_consumer = 5;
constexpr int otlp_status_error = 2;

Json otlp_attributes(const std::vector<Span::Attribute>& attributes) {
  Json list = Json::array();
  for (const auto& [key, value] : attributes) {
    Json& attribute = list.emplace_back(Json{{"key", key}});
    if (const auto* text = std::get_if<std::string>(&value))
      attribute["value"]["stringValue"] = *text;
    else
      attribute["value"]["intValue"] = std::to_string(std::get<std::int64_t>(value));
  }
  return list;
}

std::string unix_nanoseconds(std::chrono::system_clock::time_point time) {
  return std::to_string(Duration(time.time_since_epoch()).count());
}

Json otlp_span(const Span& span) {
  Json json{
      {"traceId", span.trace_id},
      {"spanId", span.span_id},
      {"name", span.name},
      {"kind", span.kind == Span::Kind::Producer ? otlp_kind_producer : otlp_kind_consumer},
      {"startTimeUnixNano", unix_nanoseconds(span.start)},
      {"endTimeUnixNano", unix_nanoseconds(span.end)},
      {"attributes", otlp_attributes(span.attributes)},
  };
  if (!span.parent_span_id.empty()) json["parentSpanId"] = span.parent_span_id;
  if (span.error) json["status"] = {{"code", otlp_status_error}, {"message", *span.error}};
  return json;
}

}  // namespace

std::string otlp_request(std::string_view service_name, std::span<const Span> spans) {
  Json request;
  Json& resource = request["resourceSpans"][0];
  resource["resource"]["attributes"] =
      otlp_attributes({{"service.name", std::string(service_name)},
                       {"telemetry.sdk.name", "koine"},
                       {"telemetry.sdk.language", "cpp"},
                       {"telemetry.sdk.version", std::string(version())}});
  Json& scope = resource["scopeSpans"][0];
  scope["scope"] = {{"name", "koine"}, {"version", version()}};
  for (const Span& span : spans) scope["spans"].push_back(otlp_span(span));
  // A handler's error may be any bytes.
  return request.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::size_t rejected_span_count(std::string_view response) {
  const Json answer = Json::parse(response, nullptr, false);
  const Json::json_pointer place("/partialSuccess/rejectedSpans");
  if (!answer.contains(place)) return 0;
  const Json& count = answer.at(place);
  if (count.is_number_unsigned()) return count.get<std::size_t>();
  return count.is_string() ? parse_integer<std::size_t>(count.get<std::string>()).value_or(0) : 0;
}

}  // namespace koine::sdk
