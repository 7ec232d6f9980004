#include <CLI/CLI.hpp>

#include "cli/job_options.h"
#include "cli/jobs.h"

namespace koine::cli {

Command add_send(CLI::App& app) {
  const auto options = std::make_shared<jobs::SendOptions>();
  CLI::App& command = *app.add_subcommand("send", "Send messages or BabelQueue jobs to any broker");
  add_url(command, "url", options->to.url);
  command
      .add_option("body", options->body,
                  "One message (default: each line of standard input is one)")
      ->type_name("");
  add_text(command, "--queue", options->to.queue, "NAME", "The queue to send to")->required();
  CLI::Option* const urn =
      command
          .add_option("--urn", options->urn,
                      "Make each body the data of a job with this URN, and print its id")
          ->type_name("URN");
  command.add_option("--trace-id", options->trace_id, "Continue this trace")
      ->type_name("ID")
      ->needs(urn);
  const auto add_headers = [options](const std::vector<std::string>& headers) {
    for (const std::string& header : headers) {
      const std::size_t mark = header.find('=');
      if (mark == 0 || mark == std::string::npos)
        throw CLI::ValidationError("--header", "must be NAME=VALUE");
      options->headers.emplace_back(header.substr(0, mark), header.substr(mark + 1));
    }
  };
  command
      .add_option_function<std::vector<std::string>>("--header", add_headers,
                                                     "A header (repeatable)")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  command
      .add_option("--key", options->key,
                  "The key on Kafka and Pulsar, or the group on a FIFO queue")
      ->type_name("KEY");
  add_time(command, "--delay", options->delay, "Deliver no sooner than this");
  command
      .add_option("--registry", options->registry,
                  "Refuse jobs that break a schema of this registry.json")
      ->type_name("FILE");
  command.add_flag("--json", options->json,
                   "Print a JSON object for each message that is confirmed");
  return {&command, [options] { return run_tool([&] { return jobs::send(*options); }); }};
}

}  // namespace koine::cli
