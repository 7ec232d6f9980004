#include "cli/job_options.h"

#include "cli/options.h"

namespace koine::cli {

void add_url(CLI::App& command, const std::string& name, std::string& url) {
  command
      .add_option(name, url,
                  "redis://, amqp://, sqs://, sb://, pulsar://, kafka://, artemis:// or stomp://")
      ->required()
      ->type_name("")
      ->check(CLI::Validator(jobs::fault_in_url, ""));
}

void add_limits(CLI::App& command, jobs::Limits& limits, const std::string& idle_help) {
  add_number(command, "--count", limits.count, 1, INT64_MAX, "Stop after this many messages");
  add_time(command, "--idle", limits.idle, idle_help);
}

}  // namespace koine::cli
