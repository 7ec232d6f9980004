#pragma once

#include <chrono>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace koine::sdk {

/// An OpenTelemetry span that has ended. Its ids are in lowercase hexadecimal.
struct Span {
  enum class Kind : std::uint8_t { Producer, Consumer };
  using Attribute = std::pair<std::string, std::variant<std::string, std::int64_t>>;

  std::string name;
  Kind kind = Kind::Producer;
  std::string trace_id;
  std::string span_id;
  /// Empty at the root of a trace.
  std::string parent_span_id;
  std::chrono::system_clock::time_point start;
  std::chrono::system_clock::time_point end;
  std::vector<Attribute> attributes;
  /// Set if its status is Error.
  std::optional<std::string> error;
};

/// Where spans go. Any thread may call it, and it must neither throw nor keep the caller waiting.
class Tracer {
 public:
  virtual ~Tracer() = default;
  virtual void record(Span span) = 0;
};

/// Writes each span as one line of JSON to standard output, or to `stream`.
[[nodiscard]] std::shared_ptr<Tracer> console_tracer();
[[nodiscard]] std::shared_ptr<Tracer> console_tracer(std::ostream& stream);

struct OtlpOptions {
  /// The collector, to which `/v1/traces` is added. If empty, `OTEL_EXPORTER_OTLP_TRACES_ENDPOINT`
  /// as it is, `OTEL_EXPORTER_OTLP_ENDPOINT`, or else `http://localhost:4318`.
  std::string endpoint;
  /// If empty, `OTEL_SERVICE_NAME`.
  std::string service_name;
};

/// Exports by OTLP/HTTP, in batches from a thread of its own, and what is left when it is
/// destroyed.
[[nodiscard]] std::shared_ptr<Tracer> otlp_tracer(OtlpOptions options = {});

}  // namespace koine::sdk
