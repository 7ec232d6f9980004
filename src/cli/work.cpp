#include <CLI/CLI.hpp>

#include <span>

#include "cli/job_options.h"
#include "cli/jobs.h"
#include "cli/options.h"

namespace koine::cli {
namespace {

void add_failure_options(CLI::App& command, jobs::WorkOptions& options) {
  command.option_defaults()->group("Failures");
  add_number(command, "--max-attempts", options.max_attempts, 1, INT32_MAX,
             "Runs of a job that keeps failing");
  add_time(command, "--backoff", options.backoff, "Wait this long before the first retry");
  add_number(command, "--backoff-multiplier", options.backoff_multiplier, 1, 1000,
             "And this many times longer before each next one");
  add_time(command, "--backoff-max", options.backoff_max, "But never longer than this");
  command.add_flag("--jitter", options.jitter, "Wait a random part of that time");
  command.add_flag(
      "--dead-letter,!--no-dead-letter", options.dead_letter,
      "Keep failed jobs and other messages on a dead-letter queue (the default), or drop them");
  add_text(command, "--dead-letter-queue", options.dead_letter_queue, "NAME",
           "That queue (default: QUEUE.dlq, or QUEUE-dlq on SQS)");
  command
      .add_option("--on-unknown-urn", options.on_unknown_urn,
                  "For a job that --urn does not name (default: fail)")
      ->check(CLI::IsMember({"fail", "delete", "release", "dead-letter"}));
}

}  // namespace

Command add_work(CLI::App& app, int& argc, char** argv) {
  const auto options = std::make_shared<jobs::WorkOptions>();
  CLI::App& command =
      *app.add_subcommand("work", "Run a command for each BabelQueue job of a queue on any broker");
  command.footer(
      "End with -- COMMAND [ARGUMENT]...\n"
      "The command reads the job's envelope on standard input, and succeeds by exiting with 0.\n"
      "It also has KOINE_URN, KOINE_ID, KOINE_TRACE_ID, KOINE_QUEUE, KOINE_ATTEMPTS, KOINE_REPLAY\n"
      "and TRACEPARENT.");
  add_url(command, "url", options->from.url);
  const std::span<char*> arguments(argv, argc);
  const auto dashes = std::ranges::find(arguments, std::string_view("--"));
  if (dashes != arguments.end() && arguments[1] == command.get_name()) {
    options->command.assign(dashes + 1, arguments.end());
    argc = static_cast<int>(dashes - arguments.begin());
  }
  command.callback([options] {
    if (options->command.empty()) throw CLI::RequiredError("After --, a command");
  });
  add_text(command, "--queue", options->from.queue, "NAME", "The queue to take from")->required();
  command.add_option("--urn", options->urns, "Run only jobs with this URN (repeatable)")
      ->type_name("URN")
      ->allow_extra_args(false);
  command.add_flag("--data", options->gives_data_only, "Give the command only the job's data");
  add_number(command, "--concurrency", options->concurrency, 1, 1024, "Commands that run at once");
  add_limits(command, options->limits,
             "Stop when there has been no job for this long (default: wait)");
  add_time(command, "--shutdown-timeout", options->shutdown_timeout,
           "After a signal, kill a command and give its job back after this long (default: 30s)");
  command
      .add_option("--idempotency", options->idempotency,
                  "Skip jobs that have succeeded, as noted at this redis://, sqlite:// or "
                  "postgresql:// URL")
      ->type_name("URL");
  command
      .add_option("--registry", options->registry,
                  "Fail jobs that break a schema of this registry.json")
      ->type_name("FILE");
  command.add_flag("--json", options->json, "Print the number of deliveries as JSON at the end");
  add_failure_options(command, *options);
  return {&command, [options] { return run_tool([&] { return jobs::work(*options); }); }};
}

}  // namespace koine::cli
