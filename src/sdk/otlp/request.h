#pragma once

#include <span>
#include <string>
#include <string_view>

#include "koine/tracing.h"

namespace koine::sdk {

/// An `ExportTraceServiceRequest` in OTLP's JSON encoding.
[[nodiscard]] std::string otlp_request(std::string_view service_name, std::span<const Span> spans);

/// How many spans a collector says it has rejected, in an answer that is a success.
[[nodiscard]] std::size_t rejected_span_count(std::string_view response);

}  // namespace koine::sdk
