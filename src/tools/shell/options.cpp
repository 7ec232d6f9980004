#include "tools/shell/options.h"

#include <fmt/core.h>

#include "base/ambient.h"
#include "base/text.h"
#include "base/text_file.h"
#include "envelope/json_document.h"
#include "tools/shell/text.h"
#include "wire/bmq/event.h"

namespace koine::shell {
namespace {

constexpr std::int64_t modulo_max = 1000;
constexpr std::string_view modulo_property = "AUTO_PUBSUB_PROPERTY";

template <typename Choice>
Result<void> choose_word(std::string_view option, std::string_view word, Choice& choice,
                         std::initializer_list<std::pair<std::string_view, Choice>> choices) {
  std::string names;
  for (const auto& [name, value] : choices) {
    names += fmt::format("{}{}", names.empty() ? "" : ", ", name);
    if (name != word) continue;
    choice = value;
    return {};
  }
  return Failure{fmt::format("{} must be one of: {}", option, names)};
}

Result<void> refuse_unsupported(const Profile& profile) {
  if (profile.mode == "storage" || !profile.storage.empty()) {
    return Failure{
        "the storage mode reads BlazingMQ's own files, which Koine does not have; see `koine "
        "check` and `koine export`"};
  }
  if (!profile.login_mechanism.empty() || !profile.login_data.empty()) {
    return Failure{
        "--authnMechanism and --authnData are not supported: Koine's BlazingMQ listener takes no "
        "credentials"};
  }
  return {};
}

Result<void> resolve_broker(std::string_view text, Options& options) {
  constexpr std::string_view scheme = "tcp://";
  if (text.starts_with(scheme)) text.remove_prefix(scheme.size());
  if (text.ends_with('/')) text.remove_suffix(1);
  if (text.empty() || text.find_first_of("/@") != std::string_view::npos) {
    return Failure{"--broker must be of the form tcp://HOST:PORT"};
  }
  const Result<Endpoint> endpoint = client::parse_endpoint(text, {"localhost", bmq::default_port});
  if (!endpoint) return Failure{"--broker: " + endpoint.error().message};
  options.broker = *endpoint;
  return {};
}

Result<void> resolve_queue(const Profile& profile, Options& options) {
  if (!profile.queue_uri.empty()) {
    const Result<bmq::Uri> uri = read_uri(profile.queue_uri);
    if (!uri) return uri.error();
    options.uri = *uri;
  }
  const Result<QueueFlags> flags = parse_flags(profile.queue_flags);
  if (!flags) return flags.error();
  options.flags = *flags;
  if (options.mode == Mode::Auto && !(options.uri && (flags->read || flags->write))) {
    return Failure{"--mode auto needs --queueuri, and --queueflags with read or write"};
  }
  return {};
}

Result<void> resolve_reading(const Profile& profile, Reading& reading) {
  const std::vector<std::string_view> limits = split(profile.unconfirmed_max, ':');
  reading.messages_max = parse_integer<std::int32_t>(limits.front()).value_or(-1);
  reading.bytes_max = parse_integer<std::int32_t>(limits.back()).value_or(-1);
  if (limits.size() != 2 || reading.messages_max < 0 || reading.bytes_max < 0) {
    return Failure{"--maxunconfirmed must be of the form MESSAGES:BYTES"};
  }
  if (profile.modulo > 0 && !profile.subscriptions.empty()) {
    return Failure{"--autoPubSubModulo excludes --subscriptions"};
  }
  reading.subscriptions = profile.subscriptions;
  for (std::int64_t value = 0; value < profile.modulo; ++value) {
    reading.subscriptions.push_back({fmt::format("{} == {}", modulo_property, value)});
  }
  return check_subscriptions(reading.subscriptions);
}

Result<void> resolve_load(const Profile& profile, Load& load) {
  load = {.pace = profile.pace, .pattern = profile.pattern, .properties = profile.properties};
  if (profile.modulo > 0) load.counter_name = modulo_property;
  load.counter_modulo = profile.modulo;

  std::string_view digits = profile.events_count;
  const bool in_seconds = digits.ends_with('s') || digits.ends_with('S');
  if (in_seconds) digits.remove_suffix(1);
  const std::int64_t count = parse_integer<std::int64_t>(digits).value_or(-1);
  if (count < 0 || (in_seconds && count > count_max)) {
    return Failure{"--eventscount must be a number of events, or of seconds as in 10s"};
  }
  if (in_seconds) load.duration = std::chrono::seconds(count);
  load.pace.events = in_seconds ? 0 : count;

  using enum LatencyClock;
  KOINE_TRY(choose_word("--latency", profile.latency, load.clock,
                        {{"none", None}, {"hires", Monotonic}, {"epoch", Wall}}));
  if (load.clock == None && !profile.latency_report.empty()) {
    return Failure{"--latency-report needs --latency hires or epoch"};
  }
  if (load.clock != None && load.pace.message_size < 8) {
    return Failure{"--latency needs a --msgsize of at least 8, to hold the time"};
  }
  if (load.pattern.empty()) return check_pace(load.pace);
  if (load.clock != None || load.pace.message_size != Pace().message_size) {
    return Failure{"--messagepattern excludes --msgsize and --latency"};
  }
  load.pace.message_size = std::ssize(load.pattern) + 9;
  return check_pace(load.pace);
}

}  // namespace

std::vector<Argument> arguments_of(Profile& profile) {
  Pace& pace = profile.pace;
  return {
      {"mode", &profile.mode,
       "cli reads commands; auto posts or reads a load; syschk tests the broker", "--mode"},
      {"broker", &profile.broker, "The broker's BlazingMQ listener", "-b,--broker"},
      {"queueUri", &profile.queue_uri, "The queue of auto and syschk", "-q,--queueuri"},
      {"queueFlags", &profile.queue_flags, "Any of read,write,ack", "-f,--queueflags"},
      {"msgSize", Bounded{&pace.message_size, 1, posted_size_max}, "Bytes in each message",
       "-m,--msgsize"},
      {"sequentialMessagePattern", &profile.pattern, "Post this text and a counter instead",
       "--messagepattern"},
      {"eventSize", Bounded{&pace.messages_per_event, 1, 100'000}, "Messages in each event",
       "-e,--eventsize"},
      {"postRate", Bounded{&pace.events_per_interval, 1, count_max}, "Events in each interval",
       "-r,--postrate"},
      {"postInterval", Bounded{&pace.interval_ms, 0, count_max}, "Milliseconds; 0 for no pause",
       "-i,--postinterval"},
      {"eventsCount", &profile.events_count, "Events in all, or seconds as in 10s; 0 for no end",
       "--eventscount"},
      {"messageProperties", &profile.properties, "JSON, as for post", "--messageProperties"},
      {"confirmMsg", &profile.confirm, "Confirm each message as it comes", "-c,--confirmmsg"},
      {"dumpMsg", &profile.dump_messages, "Show each PUSH and ACK", "-d,--dumpmsg"},
      {"maxUnconfirmed", &profile.unconfirmed_max, "MESSAGES:BYTES", "-u,--maxunconfirmed"},
      {"subscriptions", &profile.subscriptions, "JSON, as for open", "--subscriptions"},
      {"autoPubSubModulo", Bounded{&profile.modulo, 0, modulo_max},
       "Spread messages over this many subscriptions", "--autoPubSubModulo"},
      {"latency", &profile.latency, "Measure it by the clock hires (one host) or epoch",
       "-l,--latency"},
      {"latencyReport", &profile.latency_report, "Write it to this JSON file", "--latency-report"},
      {"shutdownGrace", Bounded{&profile.grace_seconds, 0, count_max},
       "Leave auto mode after this many idle seconds", "--shutdownGrace"},
      {"timeoutSec", Bounded{&profile.timeout_seconds, 1, count_max},
       "Seconds to wait for the broker", "--timeout"},
      {"verbosity", &profile.verbosity, "silent, fatal, error, warning, info, debug or trace",
       "-v,--verbosity"},
      {"logFormat", &profile.log_format, R"(%d (%t) %s %F:%l %m\n, or at a terminal %m\n)",
       "--logFormat"},
      {"log", &profile.log_file, "Append all output, and each PUSH and ACK, to this file", "--log"},
      {"threads", Bounded{&profile.threads, 1, count_max}, "", "-t,--threads"},
      {"memoryDebug", &profile.memory_debug, "", "-D,--memorydebug"},
      {"noSessionEventHandler", &profile.own_event_threads, "", "--nosessioneventhandler"},
      {"storage", &profile.storage, "", "-s,--storage"},
      {"authnMechanism", &profile.login_mechanism, "", "--authnMechanism"},
      {"authnData", &profile.login_data, "", "--authnData"},
  };
}

Result<Profile> read_profile(const CommandLine& line) {
  Profile profile;
  if (const std::string port = environment_variable("BMQ_PORT"); !port.empty()) {
    profile.broker = fmt::format("tcp://localhost:{}", port);
  }
  if (const std::string uri = environment_variable("BMQ_BROKER_URI"); !uri.empty())
    profile.broker = uri;
  const std::vector<Argument> arguments = arguments_of(profile);
  if (!line.profile_file.empty()) {
    const Result<std::string> text = read_text_file(line.profile_file, 16 * mebibyte);
    if (!text) return text.error();
    // For its messages, and because it sees a repeated key.
    KOINE_TRY(envelope::parse_json_document(*text, line.profile_file));
    if (const Result<void> assigned = assign_object(arguments, *text); !assigned) {
      return Failure{fmt::format("{}: {}", line.profile_file, assigned.error().message)};
    }
  }
  for (Argument argument : arguments) {
    const auto given = line.words.find(std::string(argument.name));
    if (given == line.words.end()) continue;
    argument.name = split(argument.flags, ',').back();
    KOINE_TRY(assign_word(argument, given->second));
  }
  return profile;
}

Result<Options> resolve(const Profile& profile, bool json) {
  KOINE_TRY(refuse_unsupported(profile));
  Options options{
      .timeout = std::chrono::seconds(profile.timeout_seconds),
      .log = {.format = profile.log_format, .json = json, .dump_messages = profile.dump_messages},
      .log_file = profile.log_file,
      .confirm = profile.confirm,
      .latency_report = profile.latency_report,
      .grace = std::chrono::seconds(profile.grace_seconds)};
  KOINE_TRY(choose_word("--mode", profile.mode, options.mode,
                        {{"cli", Mode::Commands}, {"auto", Mode::Auto}, {"syschk", Mode::Check}}));
  KOINE_TRY(choose_word("--verbosity", profile.verbosity, options.log.verbosity,
                        {{"silent", Severity::Silent},
                         {"fatal", Severity::Silent},
                         {"error", Severity::Error},
                         {"warning", Severity::Warning},
                         {"info", Severity::Info},
                         {"debug", Severity::Debug},
                         {"trace", Severity::Debug}}));
  KOINE_TRY(resolve_broker(profile.broker, options));
  KOINE_TRY(resolve_queue(profile, options));
  KOINE_TRY(resolve_reading(profile, options.reading));
  KOINE_TRY(resolve_load(profile, options.load));
  return options;
}

Result<bmq::Uri> read_uri(std::string_view text) {
  if (text.empty()) return Failure{"'uri' is mandatory"};
  Result<bmq::Uri> uri = bmq::parse_uri(text);
  if (uri) return uri;
  return Failure{
      fmt::format("The uri ('{}') is not valid: {}", excerpt(text, 500), uri.error().message)};
}

}  // namespace koine::shell
