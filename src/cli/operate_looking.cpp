#include "cli/operate_options.h"
#include "cli/options.h"

namespace koine::cli {
namespace {

void add_queues_options(CLI::App& command, operate::QueuesOptions& options) {
  CLI::Option* const queue = add_text(command, "queue", options.queue, "",
                                      "Show this one, with its rules, groups and consumers");
  add_text(command, "--search", options.search, "TEXT", "Only those with this in their name")
      ->excludes(queue);
  add_text(command, "--sort", options.sort, "WORD", "By name, or the longest or the busiest first")
      ->check(CLI::IsMember({"name", "backlog", "rate"}))
      ->excludes(queue);
  command
      .add_flag("--dead-letters", options.only_dead_letters, "Only those that take dead letters")
      ->excludes(queue);
}

/// People write a state as the table shows it, or as an option is spelled.
std::string with_underscores(std::string state) {
  std::ranges::replace_if(state, [](char it) { return it == '-' || it == ' '; }, '_');
  return state;
}

void add_peek_options(CLI::App& command, operate::PeekOptions& options) {
  CLI::Option* const limit =
      add_number(command, "--limit", options.limit, 1, INT64_MAX, "Show this many");
  add_text(command, "--cursor", options.cursor, "CURSOR", "Go on from where a page ended");
  command.add_flag("--all", options.all, "Show every page")->excludes(limit);
  command.add_flag("--full", options.full, "Show whole messages, with their headers");
  add_selection(command, options.selection);
  add_texts(command, "--state", options.states, "WORD",
            "In one of these states, with commas between")
      ->delimiter(',')
      ->transform(with_underscores)
      ->check(CLI::IsMember(
          {"ready", "in_flight", "backing_off", "deferred", "dying", "delayed", "retained"}))
      ->group("Which messages");
}

void add_trace_options(CLI::App& command, operate::TraceOptions& options) {
  CLI::Option* const id =
      add_text(command, "id", options.id, "", "A message id, correlation id or trace id");
  CLI::Option* const queue =
      add_text(command, "--queue", options.queue, "NAME", "For a message with no id: its queue");
  CLI::Option* const ref =
      add_text(command, "--ref", options.ref, "REF", "And its ref, as `koine peek` shows it");
  queue->needs(ref)->excludes(id);
  ref->check(ref_validator())->needs(queue);
  command.callback([id, queue] {
    if (id->empty() && queue->empty()) throw CLI::RequiredError("An id, or --queue with --ref,");
  });
}

}  // namespace

void add_looking_commands(OperatorCommands& commands, CLI::App& app) {
  commands.add(app, "queues", "List the queues, or show one", operate::show_queues,
               add_queues_options);
  commands.add(app, "peek", "Look at a queue's messages, and change nothing", operate::peek,
               add_peek_options);
  commands.add(app, "why", "Say why a queue's messages do not move, and what to do", operate::why,
               [](CLI::App& command, operate::WhyOptions& options) {
                 add_queue_argument(command, options.queue);
               });
  commands.add(app, "trace", "Tell what has happened to a message", operate::trace,
               add_trace_options);
  commands.add(app, "cluster", "Show the brokers of a cluster, and which owns each virtual host",
               operate::show_cluster, [](CLI::App&, operate::ClusterOptions&) {});
}

}  // namespace koine::cli
