#include "server/server.h"

#include <csignal>
#include <cstdio>
#include <filesystem>

#include "base/version.h"
#include "server/connections.h"
#include "server/descriptors.h"
#include "server/hosts.h"
#include "server/listeners.h"
#include "server/ready_file.h"

namespace koine {
namespace {

using namespace std::chrono_literals;

/// How long clients have to read their last frames.
constexpr Duration farewell_time = 1s;
/// A stop that the disk holds up for longer gives up. Nothing that was confirmed is at stake.
constexpr Duration stop_time = 20s;

Now read_clocks() {
  return {std::chrono::steady_clock::now(),
          std::chrono::floor<Millis>(std::chrono::system_clock::now())};
}

class Server {
 public:
  explicit Server(const Config& config)
      : config_(config),
        hosts_(loop_, now_),
        gate_(config.door_limits, config.sync),
        commons_{bmq::Commons(config.bmq), {.started_at = now_.wall}, {}, {},
                 {config.kafka},           {config.pulsar_advertised}},
        connections_(gate_, commons_, now_, config.connection_limits) {}

  Result<void> start() {
    loop_.on_stop_signal([this] { stop_wanted_ = true; });
    gate_.set_users(config_.users, hashing_);
    const Result<ListenerPlan> plan = plan_listeners(config_, loop_);
    KOINE_TRY(plan);
    const auto descriptors = descriptors_for_clients(
        config_.virtual_hosts.size() + 1, plan->listeners.size() * plan->addresses.size());
    KOINE_TRY(descriptors);
    connections_.fit_into_descriptors(*descriptors);
    // No port opens during a recovery, and a first start that is refused leaves no directory.
    std::error_code ignored;
    const bool has_data = std::filesystem::exists(config_.data_dir, ignored);
    if (has_data) KOINE_TRY(open_data());
    const auto listeners = open_listeners(*plan, loop_, connections_);
    KOINE_TRY(listeners);
    if (!has_data) KOINE_TRY(open_data());
    for (const OpenListener& listener : *listeners) {
      if (listener.name == "pulsar") commons_.pulsar.port = listener.port;
      if (listener.name == "pulsars") commons_.pulsar.tls_port = listener.port;
    }
    announce(*listeners);
    if (config_.ready_file.empty()) return {};
    return write_ready_file(config_.ready_file, *listeners);
  }

  Result<void> run() {
    while (!stop_wanted_) KOINE_TRY(turn(never));
    return {};
  }

  Result<void> stop() {
    loop_.stop_listening();
    if (const auto removed = remove_ready_file(config_.ready_file); !removed) {
      log::warning("{}", removed.error().message);
    }
    hosts_.stop();
    connections_.shut_down();
    const Instant began = now_.instant;
    while (!connections_.empty() && now_.instant < began + farewell_time) {
      KOINE_TRY(turn(began + farewell_time));
    }
    while (!hosts_.have_stopped()) {
      if (now_.instant >= began + stop_time) return Failure{"the disk did not take the last batch"};
      KOINE_TRY(turn(began + stop_time));
    }
    log::info("stopped");
    return {};
  }

 private:
  Result<void> open_data() {
    KOINE_TRY(hosts_.lock(config_.data_dir));
    // Only the lock shows that the file is not that of a broker which still runs.
    KOINE_TRY(remove_ready_file(config_.ready_file));
    KOINE_TRY(hosts_.open(config_, gate_));
    return hosts_.define(config_.definitions, [this] { return await_disk(); });
  }

  /// A turn that serves no client.
  Result<void> await_disk() {
    loop_.wait_until(hosts_.deadline());
    if (const auto failure = hosts_.failure()) return *failure;
    if (stop_wanted_) return Failure{"stopped before the definitions were loaded"};
    now_ = read_clocks();
    hosts_.advance();
    return {};
  }

  Result<void> turn(Instant latest) {
    // A host may have made progress by itself, after the connections had their turn.
    if (hosts_.progress() != progress_) latest = now_.instant;
    loop_.wait_until(std::min({latest, hosts_.deadline(), connections_.deadline()}));
    // After a failed sync the state on disk is unknown: only a new recovery can say what it is.
    if (const auto failure = hosts_.failure()) return *failure;
    now_ = read_clocks();
    progress_ = hosts_.progress();
    connections_.take_input(progress_);
    hosts_.advance();
    connections_.give_output();
    return {};
  }

  void announce(const std::vector<OpenListener>& listeners) const {
    std::string text = fmt::format("Koine {} is ready, with its data in {}\n", version(),
                                   std::filesystem::absolute(config_.data_dir).string());
    for (const OpenListener& listener : listeners) {
      text += fmt::format("  {:<12} {}\n", listener.name, listener.url);
    }
    if (gate_.is_open_to_all()) text += "No user is defined, so any name and password log in.\n";
    if (config_.sync == Sync::Interval) {
      text += "sync is \"interval\", so a crash can lose messages that were confirmed.\n";
    }
    // Nobody need be reading, so a failure to print is no reason to stop.
    std::ignore = std::fputs(text.c_str(), stdout);
    std::ignore = std::fflush(stdout);
  }

  const Config& config_;
  Now now_ = read_clocks();
  EventLoop loop_;
  Hosts hosts_;
  ThreadWorker hashing_{loop_, "koine-login"};
  Gate gate_;
  DoorCommons commons_;
  Connections connections_;
  bool stop_wanted_ = false;
  std::uint64_t progress_ = 0;
};

}  // namespace

Result<void> serve(const Config& config) {
  log::set_level(config.log_level);
  // These should be errors of the call that caused them, not the end of the process.
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  Server server(config);
  KOINE_TRY(server.start());
  KOINE_TRY(server.run());
  return server.stop();
}

}  // namespace koine
