#include "tools/bench/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <random>
#include <vector>

#include "base/ambient.h"
#include "tools/bench/amqp09_connection.h"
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
    if (options.uses(Protocol::Sqs))
      return Failure{"the queue already holds messages; name another"};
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

std::unique_ptr<Driver> make_driver(const Url& url, Context& context) {
  switch (url.protocol) {
    case Protocol::Amqp09:
    case Protocol::Amqp10: return make_amqp_driver(url, context);
    case Protocol::Stomp: return make_stomp_driver(url, context);
    case Protocol::Sqs: return make_sqs_driver(url, context);
    case Protocol::Redis: return make_redis_driver(url, context);
    case Protocol::Kafka: return make_kafka_driver(url, context);
    case Protocol::Pulsar: return make_pulsar_driver(url, context);
    case Protocol::Bmq: return make_bmq_driver(url, context);
  }
  KOINE_UNREACHABLE();
}

Result<std::vector<Amqp09Connection>> open_idle_connections(const Options& options,
                                                            const Progress& progress) {
  if (options.idle_connections != 0) {
    progress.announce(
        fmt::format("opening idle connections ({})", client::grouped(options.idle_connections)));
  }
  std::vector<Amqp09Connection> connections;
  while (connections.size() < options.idle_connections) {
    Result<Amqp09Connection> connection = Amqp09Connection::open(options.url, options.timeout());
    if (!connection) {
      return Failure{fmt::format("{} (at idle connection {})", connection.error().message,
                                 client::grouped(connections.size() + 1))};
    }
    connections.push_back(std::move(*connection));
  }
  return connections;
}

Result<void> measure(Report& report, const std::function<Result<void>()>& traffic) {
  report.started_at = wall_now();
  const Duration cpu_before = client::cpu_time();
  const Instant start = instant_now();
  Result<void> outcome = traffic();
  report.elapsed = instant_now() - start;
  report.cpu_time = client::cpu_time() - cpu_before;
  return outcome;
}

/// The consumers' door comes first and so makes the queue, because a queue frees its messages by
/// the rules of the door that made it.
Result<void> exercise(Context& context, Driver& way_in, Driver& way_out, Report& report) {
  const Options& options = context.options;
  const Result<std::uint64_t> queued = way_out.declare();
  KOINE_TRY(queued);
  const Result<std::uint64_t> debt = initial_debt(options, *queued);
  KOINE_TRY(debt);
  report.tally.expected = *debt;
  Result<std::vector<Amqp09Connection>> idle = open_idle_connections(options, context.progress);
  KOINE_TRY(idle);

  Traffic traffic(context);
  if (options.consumes()) KOINE_TRY(traffic.open_consumers(way_out));
  const bool is_all_amqp =
      is_amqp(options.url.protocol) && is_amqp(options.consumers_url().protocol);
  if (&way_in != &way_out && !is_all_amqp) KOINE_TRY(way_in.declare());
  if (options.publishes()) KOINE_TRY(traffic.open_publishers(way_in));
  KOINE_TRY(measure(report, [&traffic] {
    const Result<void> outcome = traffic.run();
    // With neither confirms nor deliveries, only the close shows that the broker has read it all.
    return outcome ? traffic.close_publishers() : outcome;
  }));
  KOINE_TRY(traffic.close_consumers());
  // This also proves that the broker kept them open.
  for (Amqp09Connection& connection : *idle) KOINE_TRY(connection.close());
  return {};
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

/// Redis deletes only a list that no other door has used.
bool leaves_queue(const Options& options) {
  const Protocol in = options.url.protocol;
  const Protocol out = options.consumers_url().protocol;
  return options.queue.empty() && !facts_of(in).can_delete_queues &&
         !facts_of(out).can_delete_queues && !(in == Protocol::Redis && out == Protocol::Redis);
}

}  // namespace

Report run(const Options& options) {
  client::prepare_process();
  const std::string run_name = fmt::format("bench-{:08x}", std::random_device()());
  Report report;
  Context context{options, plan_layout(options, run_name), report.tally, report.broker};
  const std::unique_ptr<Driver> way_out = make_driver(options.consumers_url(), context);
  const std::unique_ptr<Driver> other =
      options.consume_from ? make_driver(options.url, context) : nullptr;
  Driver& way_in = other ? *other : *way_out;

  if (leaves_queue(options)) {
    context.progress.announce(
        fmt::format("the queue {} will stay, as no door of this run can delete it", run_name));
  }
  const Result<void> outcome = exercise(context, way_in, *way_out, report);
  if (!outcome) report.failure = outcome.error();
  Driver& tidier = facts_of(options.consumers_url().protocol).can_delete_queues ? *way_out : way_in;
  note_tidying(tidier.tidy_up(tidy_timeout(options, report)), run_name, report);
  return report;
}

}  // namespace koine::bench
