#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/result.h"
#include "base/time.h"

// The commands that are clients of any broker, through the SDK. Their options are plain, because
// the SDK's names are also the broker's.

namespace koine::jobs {

struct Place {
  std::string url;
  std::string queue;
};

/// When to stop taking messages. Zero is no limit.
struct Limits {
  std::size_t count = 0;
  Millis idle{};
};

struct SendOptions {
  Place to;
  /// If set, each body is the data of a new job.
  std::optional<std::string> urn;
  /// If not set, each line of standard input is one.
  std::optional<std::string> body;
  std::string trace_id;
  std::vector<std::pair<std::string, std::string>> headers;
  std::optional<std::string> key;
  Millis delay{};
  std::string registry;
  bool json = false;
};

struct ReceiveOptions {
  Place from;
  Limits limits;
  bool json = false;
};

struct MoveOptions {
  Place from;
  Place to;
  Limits limits{.idle = std::chrono::seconds(2)};
  bool json = false;
};

struct WorkOptions {
  Place from;
  Limits limits;
  std::vector<std::string> command;
  /// If empty, all.
  std::vector<std::string> urns;
  bool gives_data_only = false;
  int concurrency = 1;
  int max_attempts = 3;
  Millis backoff{};
  double backoff_multiplier = 1;
  Millis backoff_max{};
  bool jitter = false;
  bool dead_letter = true;
  std::string dead_letter_queue;
  std::string on_unknown_urn = "fail";
  Millis shutdown_timeout = std::chrono::seconds(30);
  std::string idempotency;
  std::string registry;
  bool json = false;
};

/// What is wrong with a broker's URL, as far as can be told without connecting. Empty if nothing.
[[nodiscard]] std::string fault_in_url(const std::string& url);

Result<void> send(const SendOptions& options);
Result<void> receive(const ReceiveOptions& options);
Result<void> move(const MoveOptions& options);
Result<void> work(const WorkOptions& options);

}  // namespace koine::jobs
