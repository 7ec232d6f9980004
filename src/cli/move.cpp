#include <CLI/CLI.hpp>

#include "cli/job_options.h"
#include "cli/jobs.h"

namespace koine::cli {

Command add_move(CLI::App& app) {
  const auto options = std::make_shared<jobs::MoveOptions>();
  CLI::App& command =
      *app.add_subcommand("move", "Drain a queue from one broker into another, without loss");
  add_url(command, "from", options->from.url);
  add_url(command, "to", options->to.url);
  add_text(command, "--queue", options->from.queue, "NAME", "The queue to drain")->required();
  add_text(command, "--to-queue", options->to.queue, "NAME",
           "The queue to fill (default: the same name)");
  add_limits(command, options->limits,
             "Stop when the queue has been empty for this long (default: 2s; 0: never)");
  command.add_flag("--json", options->json, "Print the result as JSON");
  command.callback([options] {
    if (options->to.queue.empty()) options->to.queue = options->from.queue;
    if (options->to.url == options->from.url && options->to.queue == options->from.queue) {
      throw CLI::ValidationError("--to-queue", "a queue cannot be moved into itself");
    }
  });
  return {&command, [options] { return run_tool([&] { return jobs::move(*options); }); }};
}

}  // namespace koine::cli
