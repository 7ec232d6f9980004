#include <deque>
#include <fstream>

#include "options.h"
#include "probe.h"
#include "sdk/spans.h"

namespace koine::sdk::probe {
namespace {

std::deque<std::ofstream> span_files;
std::vector<std::shared_ptr<Tracer>> tracers;

/// A console tracer that writes to `file`, or else an OTLP one.
Json open_tracer(const Json& order) {
  if (order.contains("file")) {
    tracers.push_back(console_tracer(span_files.emplace_back(order["file"].get<std::string>())));
  } else {
    tracers.push_back(otlp_tracer({.endpoint = order.value("endpoint", ""),
                                   .service_name = order.value("service_name", "")}));
  }
  return tracers.size() - 1;
}

/// Records `count` spans, named by their number, whose error is the order's body if it has one.
Json record_spans(const Json& order) {
  const auto tracer = tracer_numbered(order.at("tracer"));
  const auto now = std::chrono::system_clock::now();
  Span span{
      .trace_id = std::string(32, 'a'), .span_id = std::string(16, 'b'), .start = now, .end = now};
  if (order.contains("body")) span.error = body_of(order);
  for (int i = 0, count = order.value("count", 1); i < count; ++i) {
    span.name = std::to_string(i);
    tracer->record(span);
  }
  return {};
}

/// Runs one job of the options `from`, whose handler publishes one with the options `to`.
Json forward_one(const Json& order) {
  const std::string url = order.at("url");
  Producer producer(url, producer_options(order.at("to")));
  Worker worker(url, worker_options(order.at("from")));
  worker.otherwise([&](const Job& job) { producer.publish_text(job.job, job.data); });
  return worker.run({.deliveries = 1});
}

Json find_consumer_parent(const Json& order) {
  const TraceContext parent =
      consumer_parent(order.at("headers").get<Headers>(), order.at("trace_id").get<std::string>());
  return {{"trace_id", parent.trace_id}, {"span_id", parent.span_id}, {"flags", parent.flags}};
}

const Operations tracing_operations{
    {"tracer", open_tracer},
    {"close_tracer",
     [](const Json& order) { return tracers.at(order.at("tracer")).reset(), Json(); }},
    {"record_spans", record_spans},
    {"forward_one", forward_one},
    {"consumer_parent", find_consumer_parent},
};

}  // namespace

std::shared_ptr<Tracer> tracer_numbered(std::size_t number) { return tracers.at(number); }

}  // namespace koine::sdk::probe
