#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "koine/envelope.h"

namespace koine::sdk {

struct RedriveOptions {
  /// If empty, each job goes back to the queue that it came from.
  std::string to_queue;
  /// How many messages to look at. Zero is all, up to 50,000 a call.
  std::size_t max = 0;
  /// Moves nothing. Each message is still taken, and written back.
  bool dry_run = false;
  /// If set, only the jobs that it approves are moved.
  std::function<bool(const Envelope&)> select;
  /// Marks each job as a replay, for `Job::is_replay`.
  bool bypass = false;
};

struct RedriveItem {
  // These are empty for a message that is no envelope.
  std::string id;
  std::string trace_id;
  std::string urn;
  std::string reason;
  std::string error;
  std::int64_t attempts = 0;

  std::string from;
  /// Where it went or, in a dry run, would go.
  std::string to;
  bool redriven = false;
  /// False too if the transport has no headers to mark it in.
  bool bypassed = false;
};

struct RedriveResult {
  std::size_t redriven = 0;
  std::size_t skipped = 0;
  std::vector<RedriveItem> items;
};

/// Returns dead-lettered jobs to their queues, with `attempts` at 0 and no `dead_letter`. All else
/// stays on `queue`. If it throws `Error`, what it had not yet moved stays too.
RedriveResult redrive(std::string_view url, std::string_view queue,
                      const RedriveOptions& options = {});

}  // namespace koine::sdk
