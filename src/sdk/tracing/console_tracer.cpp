#include <iostream>
#include <mutex>

#include "koine/json.h"
#include "koine/tracing.h"
#include "sdk/transport/warning.h"

namespace koine::sdk {
namespace {

std::string console_line(const Span& span) {
  using Line = nlohmann::ordered_json;
  Line attributes = Line::object();
  for (const Span::Attribute& attribute : span.attributes)
    std::visit([&](const auto& value) { attributes[attribute.first] = value; }, attribute.second);
  const auto start = std::chrono::floor<std::chrono::milliseconds>(span.start.time_since_epoch());
  const Line line{
      {"name", span.name},
      {"kind", span.kind == Span::Kind::Producer ? "PRODUCER" : "CONSUMER"},
      {"trace_id", span.trace_id},
      {"span_id", span.span_id},
      {"parent_span_id", span.parent_span_id.empty() ? Line() : Line(span.parent_span_id)},
      {"start_unix_ms", start.count()},
      {"duration_us", std::chrono::floor<std::chrono::microseconds>(span.end - span.start).count()},
      {"attributes", std::move(attributes)},
      {"error", span.error ? Line(*span.error) : Line()},
  };
  // A handler's error may be any bytes.
  return line.dump(-1, ' ', false, Line::error_handler_t::replace) + '\n';
}

class ConsoleTracer final : public Tracer {
 public:
  explicit ConsoleTracer(std::ostream& stream) : stream_(stream) {}

  void record(Span span) override try {
    const std::string line = console_line(span);
    // One for all, because several tracers may share a stream.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    stream_ << line << std::flush;
  } catch (const std::exception& error) {
    warn("a span could not be written: {}", error.what());
  }

 private:
  std::ostream& stream_;
};

}  // namespace

std::shared_ptr<Tracer> console_tracer() { return console_tracer(std::cout); }

std::shared_ptr<Tracer> console_tracer(std::ostream& stream) {
  return std::make_shared<ConsoleTracer>(stream);
}

}  // namespace koine::sdk
