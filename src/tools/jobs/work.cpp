#include <fmt/core.h>

#include <condition_variable>
#include <csignal>
#include <mutex>

#include "base/text.h"
#include "koine/worker.h"
#include "tools/client/terminal.h"
#include "tools/jobs/child.h"
#include "tools/jobs/commands.h"

namespace koine::jobs {
namespace {

/// Its name goes into a dead letter.
struct CommandFailed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

sdk::WorkerOptions worker_options(const WorkOptions& options) {
  using enum sdk::UnknownUrn;
  const std::map<std::string, sdk::UnknownUrn> strategies{
      {"fail", Fail}, {"delete", Delete}, {"release", Release}, {"dead-letter", DeadLetter}};
  return {
      .queue = options.from.queue,
      .concurrency = options.concurrency,
      .max_attempts = options.max_attempts,
      .backoff = {options.backoff, options.backoff_multiplier, options.backoff_max, options.jitter},
      .dead_letter = options.dead_letter,
      .dead_letter_queue = options.dead_letter_queue,
      .on_unknown_urn = strategies.at(options.on_unknown_urn),
      .unknown_urn_release_delay = std::chrono::seconds(1),
      .shutdown_timeout = options.shutdown_timeout,
      .idempotency =
          options.idempotency.empty() ? nullptr : sdk::open_idempotency_store(options.idempotency),
      .schemas = options.registry.empty() ? nullptr : sdk::load_schemas(options.registry)};
}

ChildSpec child_for(const sdk::Job& job, const WorkOptions& options) {
  constexpr std::size_t variable_size_max = 4096;
  const auto fitted = [](std::string_view text) {
    return printable(shortened(text, variable_size_max));
  };
  const auto parent = job.headers.find("traceparent");
  return {options.command,
          (options.gives_data_only ? job.data : sdk::encode(job)) + '\n',
          {{"KOINE_URN", fitted(job.job)},
           {"KOINE_ID", fitted(job.meta.id)},
           {"KOINE_TRACE_ID", fitted(job.trace_id)},
           {"KOINE_QUEUE", options.from.queue},
           {"KOINE_ATTEMPTS", std::to_string(job.attempts)},
           {"KOINE_REPLAY", job.is_replay() ? "1" : ""},
           {"TRACEPARENT", parent != job.headers.end() ? fitted(parent->second) : ""}}};
}

class CommandWorker {
 public:
  explicit CommandWorker(const WorkOptions& options)
      : options_(options), worker_(options.from.url, worker_options(options)) {
    const auto handler = [this](const sdk::Job& job) { handle(job); };
    if (options.urns.empty()) worker_.otherwise(handler);
    for (const std::string& urn : options.urns) worker_.on(urn, handler);
  }

  Result<std::size_t> run() {
    sdk::Until until{.idle = options_.limits.idle};
    if (options_.limits.count > 0) until.deliveries = options_.limits.count;
    const std::size_t count = worker_.run(until);
    const std::scoped_lock lock(mutex_);
    if (failure_) return *failure_;
    return count;
  }

 private:
  void handle(const sdk::Job& job) {
    const auto outcome = run_child(child_for(job, options_), job.abandoned);
    if (!outcome) give_up(outcome.error(), job);
    if (!outcome || *outcome) throw CommandFailed(outcome ? **outcome : outcome.error().message);
  }

  /// A command that cannot start is not the job's fault, and would use up every job's attempts.
  void give_up(const Failure& failure, const sdk::Job& job) {
    std::unique_lock lock(mutex_);
    failure_ = failure;
    worker_.stop();
    worker_.stop();
    std::condition_variable_any().wait(lock, job.abandoned, [] { return false; });
  }

  const WorkOptions& options_;
  std::mutex mutex_;
  std::optional<Failure> failure_;
  sdk::Worker worker_;
};

}  // namespace

Result<void> work(const WorkOptions& options) {
  // If it was inherited as ignored, no command's status could be learnt.
  std::ignore = std::signal(SIGCHLD, SIG_DFL);
  const Result<std::size_t> count = CommandWorker(options).run();
  KOINE_TRY(count);
  return options.json ? client::write_out(fmt::format("{{\"deliveries\":{}}}\n", *count))
                      : Result<void>();
}

}  // namespace koine::jobs
