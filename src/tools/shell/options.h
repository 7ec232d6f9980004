#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "tools/client/endpoint.h"
#include "tools/shell/argument.h"
#include "tools/shell/log.h"
#include "wire/bmq/uri.h"

namespace koine::shell {

struct CommandLine {
  /// By the names in a profile.
  std::map<std::string, std::string> words;
  std::string profile_file;
  bool dump_profile = false;
  bool json = false;
};

/// The settings as bmqtool spells them, each checked only by itself.
struct Profile {
  std::string mode = "cli";
  std::string broker = "tcp://localhost:30114";
  std::string queue_uri;
  std::string queue_flags;
  Pace pace;
  std::string events_count = "0";
  std::string pattern;
  Table properties;
  bool confirm = false;
  bool dump_messages = false;
  std::string unconfirmed_max = "1024:33554432";
  std::vector<Subscription> subscriptions;
  std::int64_t modulo = 0;
  std::string latency = "none";
  std::string latency_report;
  std::int64_t grace_seconds = 0;
  std::int64_t timeout_seconds = 300;
  std::string verbosity = "info";
  std::string log_format;
  std::string log_file;

  // These tune BlazingMQ's client library, and change nothing that a user sees.
  std::int64_t threads = 1;
  bool memory_debug = false;
  bool own_event_threads = false;

  // These are refused.
  std::string storage;
  std::string login_mechanism;
  std::string login_data;
};

/// One with no help is left out of `--help`.
[[nodiscard]] std::vector<Argument> arguments_of(Profile& profile);

/// Each outranks those before it: the environment, the profile file, the options.
Result<Profile> read_profile(const CommandLine& line);

enum class Mode : std::uint8_t { Commands, Auto, Check };
enum class LatencyClock : std::uint8_t { None, Monotonic, Wall };

/// Generated messages.
struct Load {
  Pace pace;
  /// Stops after this long, if it is not zero.
  Duration duration{};
  /// If set, each payload is this and a counter.
  std::string pattern;
  Table properties;
  /// If set, an INT64 property that counts the messages, modulo `counter_modulo` unless that is 0.
  std::string counter_name;
  std::int64_t counter_modulo = 0;
  /// Its reading starts each payload.
  LatencyClock clock = LatencyClock::None;
};

struct Options {
  Mode mode = Mode::Commands;
  Endpoint broker;
  Duration timeout{};
  LogSettings log;
  std::string log_file;
  bool confirm = false;

  std::optional<bmq::Uri> uri;
  QueueFlags flags;
  Reading reading;
  Load load;
  std::string latency_report;
  Duration grace{};
};

Result<Options> resolve(const Profile& profile, bool json);

/// A failure is worded as bmqtool's.
Result<bmq::Uri> read_uri(std::string_view text);

}  // namespace koine::shell
