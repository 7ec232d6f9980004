#include "tools/bench/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <random>
#include <vector>

#include "tools/bench/sqs_traffic.h"
#include "tools/bench/topology.h"
#include "tools/bench/traffic.h"
#include "tools/client/process.h"
#include "tools/client/units.h"

namespace koine::bench {
namespace {

/// A broker that has just failed may be dead, and the user is waiting to hear of it.
constexpr Duration tidy_timeout_after_failure = std::chrono::seconds(3);

/// How many deliveries are owed at the start, given what the queues hold.
Result<std::uint64_t> initial_debt(const Options& options, std::uint64_t queued) {
  if (options.publishes() && queued != 0) {
    return Failure{fmt::format(
        "the queues already hold {} messages; drain them with --consume-only or name other queues",
        client::grouped(queued))};
  }
  if (options.publishes() || options.count == 0) return queued;
  const std::uint64_t expected = options.count * options.copies();
  if (queued > expected) {
    return Failure{fmt::format("the queues hold {} messages, more than the {} that --count implies",
                               client::grouped(queued), client::grouped(expected))};
  }
  return expected;
}

/// Leaves messages in the queue that no consumer's filter takes.
Result<void> publish_unmatched(Connection& connection, const Options& options, Layout layout) {
  constexpr std::uint64_t size_per_round_trip = mebibyte;
  layout.routes = {{layout.queues.front(), 0, -1}};
  const PublishFrames frames(options, layout, Payload(options.size), connection.frame_size_max());
  for (std::uint64_t count = 1; count <= options.unmatched; ++count) {
    frames.write(connection.output(), frames.targets().front(), {});
    if (connection.output().size() < size_per_round_trip && count < options.unmatched) continue;
    KOINE_TRY(connection.call<amqp09::QueueDeclareOk>(
        amqp09::QueueDeclare{.queue = layout.queues.front(), .passive = true}));
  }
  return {};
}

Result<void> set_up(const Options& options, const Layout& layout, const Progress& progress,
                    Report& report) {
  Result<Connection> connection = Connection::open(options.url, options.timeout());
  if (!connection) return connection.error();
  report.broker = connection->broker();
  progress.announce(fmt::format("{} at {}: declaring queues ({}) and bindings ({})", report.broker,
                                options.url.endpoint(),
                                client::grouped(layout.queues.size() + layout.idle_queues.size()),
                                client::grouped(layout.bindings.size())));
  const Result<std::uint64_t> queued = declare_topology(*connection, options, layout);
  if (!queued) return queued.error();
  const Result<std::uint64_t> debt = initial_debt(options, *queued);
  if (!debt) return debt.error();
  report.tally.expected = *debt;
  if (options.unmatched != 0) KOINE_TRY(publish_unmatched(*connection, options, layout));
  return connection->close();
}

Result<std::vector<Connection>> open_idle_connections(const Options& options,
                                                      const Progress& progress) {
  if (options.idle_connections != 0) {
    progress.announce(
        fmt::format("opening idle connections ({})", client::grouped(options.idle_connections)));
  }
  std::vector<Connection> connections;
  while (connections.size() < options.idle_connections) {
    Result<Connection> connection = Connection::open(options.url, options.timeout());
    if (!connection) {
      return Failure{fmt::format("{} (at idle connection {})", connection.error().message,
                                 client::grouped(connections.size() + 1))};
    }
    connections.push_back(std::move(*connection));
  }
  return connections;
}

Result<void> measure(Report& report, const std::function<Result<void>()>& traffic) {
  report.started_at = std::chrono::floor<Millis>(std::chrono::system_clock::now());
  const Duration cpu_before = client::cpu_time();
  const Instant start = client::read_clock();
  Result<void> outcome = traffic();
  report.elapsed = client::read_clock() - start;
  report.cpu_time = client::cpu_time() - cpu_before;
  return outcome;
}

template <typename Chosen>
Result<void> exercise(const Options& options, const Layout& layout, Report& report) {
  Progress progress(options);
  KOINE_TRY(set_up(options, layout, progress, report));
  Result<std::vector<Connection>> idle = open_idle_connections(options, progress);
  if (!idle) return idle.error();

  Chosen traffic(options, layout, report.tally, progress);
  KOINE_TRY(traffic.connect());
  KOINE_TRY(measure(report, [&traffic] {
    const Result<void> outcome = traffic.run();
    // With neither confirms nor deliveries, only the close shows that the broker has read it all.
    return outcome ? traffic.close_publishers() : outcome;
  }));
  KOINE_TRY(traffic.close_consumers());
  // This also proves that the broker kept them open.
  for (Connection& connection : *idle) KOINE_TRY(connection.close());
  return {};
}

Result<void> tidy_up(const Options& options, const Layout& layout, Duration timeout) {
  Result<Connection> connection = Connection::open(options.url, timeout);
  if (!connection) return connection.error();
  KOINE_TRY(delete_topology(*connection, options, layout));
  return connection->close();
}

Duration tidy_timeout(const Options& options, const Report& report) {
  return report.failure ? std::min(options.timeout(), tidy_timeout_after_failure)
                        : options.timeout();
}

void note_tidying(const Result<void>& tidied, std::string_view run_name, Report& report) {
  if (tidied) return;
  report.failure = {fmt::format("{}; what is named {}* may be left on the broker",
                                report.failure.value_or(tidied.error()).message, run_name)};
}

Report run_on_sqs(const Options& options, const std::string& run_name) {
  Report report;
  Progress progress(options);
  SqsTraffic traffic(options, options.queue.empty() ? run_name : options.queue, report.tally,
                     progress);
  Result<void> outcome = traffic.set_up();
  if (outcome) {
    report.broker = traffic.broker();
    outcome = measure(report, [&traffic] { return traffic.run(); });
  }
  if (!outcome) report.failure = outcome.error();
  if (!options.queue.empty() || !traffic.has_queue()) return report;
  note_tidying(traffic.delete_queue(tidy_timeout(options, report)), run_name, report);
  return report;
}

}  // namespace

Report run(const Options& options) {
  client::prepare_process();
  const std::string run_name = fmt::format("bench-{:08x}", std::random_device()());
  if (options.url.is_sqs) return run_on_sqs(options, run_name);
  const Layout layout = plan_layout(options, run_name);

  Report report;
  const Result<void> outcome = options.url.is_amqp10
                                   ? exercise<Amqp10Traffic>(options, layout, report)
                                   : exercise<Amqp09Traffic>(options, layout, report);
  if (!outcome) report.failure = outcome.error();

  const bool reached_broker = !report.broker.empty();
  if (!reached_broker || !has_temporaries(options, layout)) return report;
  note_tidying(tidy_up(options, layout, tidy_timeout(options, report)), run_name, report);
  return report;
}

}  // namespace koine::bench
