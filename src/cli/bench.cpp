#include "cli/bench.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <map>
#include <memory>
#include <optional>

#include "cli/options.h"
#include "tools/bench/payload.h"
#include "tools/bench/run.h"

namespace koine::cli {
namespace {

struct Arguments {
  std::string url{bench::default_url};
  std::optional<std::string> consume_from;
  bench::Options options;
  bool json = false;
};

template <typename Choice>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Choice& choice,
                        const std::map<std::string, Choice>& choices, const std::string& help) {
  const auto choose = [&choice, choices](const std::string& word) { choice = choices.at(word); };
  return command.add_option_function<std::string>(name, choose, help)
      ->check(CLI::IsMember(choices));
}

void add_queue_options(CLI::App& command, bench::Options& options) {
  command.option_defaults()->group("Queues");
  command.add_option("--queue", options.queue,
                     "Use this durable queue and leave it in place, instead of a temporary one");
  add_choice(command, "--queue-type", options.queue_type,
             {{"classic", bench::QueueType::Classic}, {"quorum", bench::QueueType::Quorum}},
             "The kind of queue to declare; classic unless given");
  add_number(command, "--queues", options.queues, 1, bench::queues_max,
             "Go round this many queues, named QUEUE.0, QUEUE.1 and so on");
  add_choice(command, "--exchange-type", options.exchange_type,
             {{"topic", bench::ExchangeType::Topic}, {"fanout", bench::ExchangeType::Fanout}},
             "Publish through a temporary exchange instead of the default one");
  add_number(command, "--bindings", options.bindings, 1, bench::bindings_max,
             "Wildcard patterns on the topic exchange, used in turn; one per queue unless given");
  add_number(command, "--idle-queues", options.idle_queues, 0, bench::queues_max,
             "Also declare this many queues that stay empty");
  add_number(command, "--idle-connections", options.idle_connections, 0,
             bench::idle_connections_max, "Also hold this many connections open");
}

void add_publisher_options(CLI::App& command, bench::Options& options) {
  command.option_defaults()->group("Publishing");
  add_number(command, "--size", options.size, bench::Stamp::size, bench::body_size_max,
             "Bytes in each body");
  add_number(command, "--seconds", options.seconds, 0.001, bench::seconds_max,
             "Publish for this long, then wait for the rest to arrive");
  add_number(command, "--count", options.count, 1, bench::sequences_max,
             "Publish this many messages in all; with --consume-only, how many were published")
      ->excludes("--seconds");
  add_number(command, "--rate", options.rate, 0.001, 1e9,
             "Messages a second in all; latency then counts from when each was due");
  add_number(command, "--publishers", options.publishers, 1, bench::publishers_max,
             "Publishing connections");
  add_number(command, "--confirms", options.confirms, 0, bench::confirms_max,
             "Unconfirmed messages that a publisher may have; 0 turns confirms off");
  add_number(command, "--backlog", options.backlog, 1, bench::sequences_max,
             "Pause while this many deliveries are owed; 50,000 or 256 MiB unless given");
  add_number(command, "--keep-every", options.keep_every, 2, bench::sequences_max,
             "Send every Nth message to QUEUE.kept instead, and leave it there");
  command.add_flag("--transient", options.transient, "Do not mark messages as persistent");
  command.add_flag("--publish-only", options.publish_only, "Fill the queues and leave them full")
      ->excludes("--backlog");
}

void add_consumer_options(CLI::App& command, bench::Options& options) {
  command.option_defaults()->group("Consuming");
  add_number(command, "--consumers", options.consumers, 1, bench::consumers_max,
             "Consuming connections; each reads every queue");
  add_number(command, "--prefetch", options.prefetch, 0, UINT16_MAX,
             "Unacknowledged deliveries that a consumer may have from a queue; 0 for no limit");
  add_number(command, "--ack-every", options.ack_every, 1, UINT16_MAX,
             "Cover up to this many deliveries with one ack; none waits for more to arrive");
  command.add_flag("--auto-ack", options.auto_ack, "Consume without acknowledgements")
      ->excludes("--prefetch", "--ack-every");
  command
      .add_flag("--consume-only", options.consume_only,
                "Drain what --publish-only left; repeat its --size, --queues and --publishers")
      ->excludes("--publish-only", "--seconds", "--rate", "--keep-every", "--backlog");
  command.add_flag("--filters", options.filters,
                   "Give each consumer an x-filter for its own value of a header; Koine only");
  add_number(command, "--unmatched", options.unmatched, 1, bench::sequences_max,
             "Begin with this many messages in the queue that no filter takes")
      ->needs("--filters")
      ->excludes("--queue");
}

Result<bench::Options> resolve(const CLI::App& command, const Arguments& arguments) {
  const Result<bench::Url> url = bench::parse_url(arguments.url);
  if (!url) return url.error();
  bench::Options options = arguments.options;
  options.url = *url;
  if (arguments.consume_from) {
    const Result<bench::Url> source = bench::parse_url(*arguments.consume_from);
    if (!source) return Failure{"--consume-from: " + source.error().message};
    options.consume_from = *source;
  }
  for (const CLI::Option* given : command.parse_order()) {
    KOINE_TRY(bench::check_usable(given->get_name(), options));
  }
  if (options.uses(bench::Protocol::Sqs) && command.count("--size") == 0) {
    options.size = bench::sqs_size_min;
  }
  KOINE_TRY(bench::validate(options));
  return options;
}

ExitCode run(const CLI::App& command, const Arguments& arguments) {
  const Result<bench::Options> options = resolve(command, arguments);
  if (!options) {
    fmt::print(stderr, "koine bench: {}\n", options.error().message);
    return ExitCode::WrongUsage;
  }
  const bench::Report report = bench::run(*options);
  fmt::print("{}", arguments.json ? bench::format_json(*options, report)
                                  : bench::format_text(*options, report));
  if (!report.failure) return ExitCode::Done;
  std::fflush(stdout);
  fmt::print(stderr, "koine bench: {}\n", report.failure->message);
  return ExitCode::Failed;
}

}  // namespace

Command add_bench(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments>();
  bench::Options& options = arguments->options;
  CLI::App* const command = app.add_subcommand(
      "bench", "Load a broker by any of its doors; check order and loss; show rate and latency");
  command
      ->add_option("url", arguments->url,
                   "The broker: amqp://, amqp10://, stomp://, redis://, kafka://, pulsar://, "
                   "bmq://, or http:// for SQS")
      ->capture_default_str();
  command->add_flag("--json", arguments->json, "Print the result as one JSON object");
  command->add_flag("--quiet", options.quiet, "Show no progress");
  add_number(*command, "--timeout", options.timeout_seconds, 0.001, bench::seconds_max,
             "Fail when the broker owes an answer for this many seconds");
  add_queue_options(*command, options);
  add_publisher_options(*command, options);
  add_consumer_options(*command, options);
  command
      ->add_option("--consume-from", arguments->consume_from,
                   "Consume by this door of the same broker, and only publish by the first")
      ->type_name("URL")
      ->excludes("--publish-only", "--consume-only");
  return {command, [command, arguments] { return run(*command, *arguments); }};
}

}  // namespace koine::cli
