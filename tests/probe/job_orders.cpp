#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "koine/redrive.h"
#include "options.h"
#include "probe.h"

namespace koine::sdk::probe {
namespace {

std::deque<Producer> producers;

/// A worker that reports each job as the event `job`, and its own end as `done`.
class Working {
 public:
  /// `urns` have a handler, or else all do. It fails while `attempts` is below `fail_below`, and
  /// with `hold` it first waits for the order `let_go`.
  explicit Working(const Json& order)
      : worker_(order.at("url").get<std::string>(), worker_options(order)),
        fail_below_(order.value("fail_below", 0)),
        holds_(order.value("hold", false)) {
    const auto handler = [this](const Job& job) { handle(job); };
    if (!order.contains("urns")) worker_.otherwise(handler);
    for (const Json& urn : order.value("urns", Json::array())) worker_.on(urn, handler);
    Until until{.idle = millis(order, "idle_ms")};
    if (order.contains("deliveries")) until.deliveries = order["deliveries"].get<std::size_t>();
    thread_ = std::jthread([this, until] { run(until); });
  }

  void stop() { worker_.stop(); }

  void let_go(int count) {
    const std::scoped_lock lock(mutex_);
    passes_ += count;
    changed_.notify_all();
  }

 private:
  void run(Until until) try {
    emit("done", {{"deliveries", worker_.run(until)}});
  } catch (const Error& error) {
    emit("done", {{"error", error.what()}});
  }

  void handle(const Job& job) {
    emit("job",
         {{"envelope", encode(job)}, {"headers", job.headers}, {"is_replay", job.is_replay()}});
    if (holds_) {
      std::unique_lock lock(mutex_);
      if (changed_.wait(lock, job.abandoned, [this] { return passes_ > 0; })) --passes_;
    }
    if (job.attempts < fail_below_) throw std::runtime_error("told to fail");
  }

  std::mutex mutex_;
  std::condition_variable_any changed_;
  int passes_ = 0;
  Worker worker_;
  int fail_below_;
  bool holds_;
  std::jthread thread_;
};

std::unique_ptr<Working> working;

Json publish(const Json& order) {
  const PublishOptions options{.queue = order.value("queue", ""),
                               .trace_id = order.value("trace_id", ""),
                               .delay = millis(order, "delay_ms"),
                               .headers = order.value("headers", Headers()),
                               .meta = extras_of(order.value("meta", Json::array()))};
  return producers.at(order.at("producer"))
      .publish_text(order.at("urn").get<std::string>(), order.at("data"), options);
}

Json redrive_jobs(const Json& order) {
  RedriveOptions options{.to_queue = order.value("to_queue", ""),
                         .max = order.value("max", 0U),
                         .dry_run = order.value("dry_run", false),
                         .bypass = order.value("bypass", false)};
  if (order.contains("urn"))
    options.select = [&](const Envelope& job) {
      return job.job == order["urn"].get<std::string>();
    };
  const RedriveResult result =
      redrive(order.at("url").get<std::string>(), order.at("queue").get<std::string>(), options);
  Json items = Json::array();
  for (const RedriveItem& item : result.items) {
    items.push_back({{"id", item.id},
                     {"reason", item.reason},
                     {"to", item.to},
                     {"redriven", item.redriven},
                     {"bypassed", item.bypassed}});
  }
  return {{"redriven", result.redriven}, {"skipped", result.skipped}, {"items", items}};
}

Json stop_all(const Json&) {
  // The second gives up on whatever is held.
  for (int i = 0; working && i < 2; ++i) working->stop();
  working.reset();
  producers.clear();
  return {};
}

const Operations job_operations{
    {"producer",
     [](const Json& order) {
       producers.emplace_back(order.at("url").get<std::string>(), producer_options(order));
       return producers.size() - 1;
     }},
    {"publish", publish},
    {"work",
     [](const Json& order) { return (working = std::make_unique<Working>(order)) != nullptr; }},
    {"let_go", [](const Json& order) { return working->let_go(order.value("count", 1)), Json(); }},
    {"stop", [](const Json&) { return working->stop(), Json(); }},
    {"stop_all", stop_all},
    {"redrive", redrive_jobs},
};

}  // namespace
}  // namespace koine::sdk::probe
