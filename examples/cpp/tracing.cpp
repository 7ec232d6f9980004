// Continues the OpenTelemetry trace that produce_traced.py began.

#include <koine/koine.h>

#include <iostream>

using namespace std::chrono_literals;

struct Order {
  int order_id = 0;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Order, order_id)
};

namespace {

// A service would use `koine::otlp_tracer()`, which sends the spans to a collector.
class PrintingTracer final : public koine::Tracer {
 public:
  void record(koine::Span span) override {
    const bool is_consumer = span.kind == koine::Span::Kind::Consumer;
    std::cout << "[cpp] " << (is_consumer ? "CONSUMER" : "PRODUCER") << " span \"" << span.name
              << "\"  TraceID=" << span.trace_id << "  SpanID=" << span.span_id
              << "  parent=" << span.parent_span_id << '\n';
  }
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: tracing URL QUEUE");
  koine::Worker worker(argv[1], {.queue = argv[2], .tracer = std::make_shared<PrintingTracer>()});

  int handled = 0;
  worker.on("urn:babel:orders:created", [&handled](const Order& order, const koine::Job& job) {
    std::cout << "[cpp] order " << order.order_id << "  wire trace_id=" << job.trace_id << '\n';
    ++handled;
  });

  worker.run({.deliveries = 1, .idle = 15s});
  std::cout << "[cpp] handled " << handled << " message(s)\n";
  return handled == 1 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
