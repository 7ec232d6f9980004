#include <CLI/CLI.hpp>

#include "cli/job_options.h"
#include "cli/jobs.h"

namespace koine::cli {

Command add_receive(CLI::App& app) {
  const auto options = std::make_shared<jobs::ReceiveOptions>();
  CLI::App& command =
      *app.add_subcommand("receive", "Take messages from any broker, and print one a line");
  add_url(command, "url", options->from.url);
  add_text(command, "--queue", options->from.queue, "NAME", "The queue to take from")->required();
  add_limits(command, options->limits, "Stop when none has come for this long (default: wait)");
  command.add_flag("--json", options->json, "Print each as a JSON object, with its headers");
  return {&command, [options] { return run_tool([&] { return jobs::receive(*options); }); }};
}

}  // namespace koine::cli
