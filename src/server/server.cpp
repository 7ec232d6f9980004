#include "server/server.h"

#include <csignal>
#include <cstdio>
#include <filesystem>

#include "admin/catalog/catalog.h"
#include "admin/catalog/definitions_loader.h"
#include "base/ambient.h"
#include "base/version.h"
#include "server/cluster.h"
#include "server/connections.h"
#include "server/descriptors.h"
#include "server/hosts.h"
#include "server/listeners.h"
#include "server/ready_file.h"
#include "server/service_manager.h"

namespace koine {
namespace {

using namespace std::chrono_literals;

/// How long clients have to read their last frames.
constexpr Duration farewell_time = 1s;
/// A stop that the disk holds up for longer gives up. Nothing that was confirmed is at stake.
constexpr Duration stop_time = 20s;
/// After this long a broker calls itself started, although some host still has no owner.
constexpr Duration joining_time = 10s;

Now read_clocks() { return {instant_now(), wall_now()}; }

Configured configured_in(const Config& config) {
  Configured configured{
      .users = config.users, .domains = config.bmq.domains, .bmq_user = config.bmq.user};
  configured.hosts.try_emplace(std::string(Gate::default_host));
  for (const std::string& name : config.virtual_hosts) configured.hosts.try_emplace(name);
  for (const auto& [name, host] : config.definitions.hosts) configured.hosts[name] = host.entry;
  for (const auto& [name, policy] : config.policies) configured.policies.push_back(policy);
  std::ranges::copy(config.definitions.policies, std::back_inserter(configured.policies));
  return configured;
}

class Server {
 public:
  explicit Server(const Config& config)
      : config_(config),
        hosts_(make_hosts()),
        gate_(config.door_limits, config.sync),
        catalog_(configured_in(config), *hosts_, gate_, hashing_),
        commons_{bmq::Commons(config.bmq), {.started_at = now_.wall}, {}, {},
                 {config.kafka},           {config.pulsar_advertised}},
        connections_(gate_, commons_, now_, config.connection_limits) {
    gate_.set_clock(now_);
    commons_.whereabouts = cluster_;
  }

  Result<void> start() {
    loop_.on_stop_signal([this] { stop_wanted_ = true; });
    // No port opens during a recovery, and a first start that is refused leaves no directory.
    std::error_code ignored;
    const bool has_data = cluster_ != nullptr || std::filesystem::exists(config_.data_dir, ignored);
    if (has_data) KOINE_TRY(open_catalog());
    const Result<ListenerPlan> plan = plan_listeners(config_, *gate_.users(), loop_);
    KOINE_TRY(plan);
    listening_count_ = plan->listeners.size() * plan->addresses.size();
    KOINE_TRY(share_descriptors(catalog_.journal_count()));
    if (has_data) KOINE_TRY(open_hosts());
    const auto listeners = open_listeners(*plan, loop_, connections_);
    KOINE_TRY(listeners);
    if (!has_data) {
      KOINE_TRY(open_catalog());
      KOINE_TRY(open_hosts());
    }
    is_serving_ = true;
    for (const OpenListener& listener : *listeners) {
      if (listener.name == "pulsar") commons_.pulsar.port = listener.port;
      if (listener.name == "pulsars") commons_.pulsar.tls_port = listener.port;
    }
    commons_.admin.broker = {now_.wall, *listeners, &catalog_};
    if (cluster_ != nullptr) KOINE_TRY(join_cluster(*plan));
    announce(*listeners);
    if (!config_.ready_file.empty()) KOINE_TRY(write_ready_file(config_.ready_file, *listeners));
    if (const auto told = tell_service_manager_of_readiness(); !told)
      log::warning("{}", told.error().message);
    return {};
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
    hosts_->stop();
    connections_.shut_down();
    const Instant began = now_.instant;
    while (!connections_.empty() && now_.instant < began + farewell_time) {
      KOINE_TRY(turn(began + farewell_time));
    }
    while (!hosts_->have_stopped()) {
      if (now_.instant >= began + stop_time)
        return Failure{"the journal did not take the last batch"};
      KOINE_TRY(turn(began + stop_time));
    }
    log::info("stopped");
    return {};
  }

 private:
  std::unique_ptr<HostSet> make_hosts() {
    HostSet::Hooks hooks{[this](std::size_t host_count) {
                           return is_serving_ ? share_descriptors(host_count) : Result<void>();
                         },
                         [this](Host& host) { forget(host); },
                         [this](Host& host) { connections_.abandon(host.recorder().durable()); }};
    if (config_.cluster.journal.empty())
      return std::make_unique<Hosts>(loop_, now_, config_, std::move(hooks));
    auto cluster = std::make_unique<Cluster>(loop_, now_, config_, std::move(hooks));
    cluster_ = cluster.get();
    return cluster;
  }

  Result<void> join_cluster(const ListenerPlan& plan) {
    const Result<Endpoint> address =
        open_relay_listener(config_, plan, cluster_->tls(), loop_, connections_);
    KOINE_TRY(address);
    commons_.admin.broker.cluster = [this] { return cluster_->view(); };
    cluster_->join(*address);
    const Instant latest = read_clocks().instant + joining_time;
    while (!cluster_->is_settled() && !stop_wanted_ && now_.instant < latest)
      KOINE_TRY(turn(latest));
    return {};
  }

  Result<void> open_catalog() {
    KOINE_TRY(hosts_->open());
    // Only the lock shows that the file is not that of a broker which still runs.
    KOINE_TRY(remove_ready_file(config_.ready_file));
    return cluster_ != nullptr ? cluster_->read_catalog(catalog_) : catalog_.load();
  }

  Result<void> open_hosts() {
    const Definitions& definitions = config_.definitions;
    for (const std::string& omission : definitions.omissions) log_omission(omission);
    // There, each host is opened and given its definitions when it falls to this broker.
    if (cluster_ != nullptr) return {};
    while (catalog_.is_deleting_hosts()) KOINE_TRY(await_disk());
    KOINE_TRY(catalog_.open_hosts());
    for (const auto& [name, its_own] : definitions.hosts) {
      for (DefinitionsLoader loader; !loader.is_finished(its_own);) {
        if (!loader.load_next(*catalog_.find_host(name), its_own)) KOINE_TRY(await_disk());
      }
    }
    if (!definitions.file.empty()) log::info("loaded the definitions in {}", definitions.file);
    return {};
  }

  Result<void> share_descriptors(std::size_t host_count) {
    const auto descriptors = descriptors_for_clients(host_count, listening_count_);
    KOINE_TRY(descriptors);
    // A client that is relayed takes two.
    return connections_.fit_into_descriptors(*descriptors / (cluster_ != nullptr ? 2 : 1));
  }

  void forget(Host& host) {
    connections_.stop_watching(host.recorder().durable());
    commons_.forget_host(host.name());
  }

  [[nodiscard]] std::uint64_t progress() const { return hosts_->progress() + catalog_.progress(); }

  [[nodiscard]] Instant hosts_deadline() const {
    return !stop_wanted_ && catalog_.has_work() ? now_.instant : hosts_->deadline();
  }

  void advance_hosts() {
    if (!stop_wanted_) catalog_.advance();
    hosts_->advance();
  }

  /// A turn that serves no client.
  Result<void> await_disk() {
    loop_.wait_until(hosts_deadline());
    if (const auto failure = hosts_->failure()) return *failure;
    if (stop_wanted_) return Failure{"stopped before the definitions were loaded"};
    now_ = read_clocks();
    advance_hosts();
    return {};
  }

  Result<void> turn(Instant latest) {
    // A host may have made progress by itself, after the connections had their turn.
    if (progress() != progress_) latest = now_.instant;
    loop_.wait_until(std::min({latest, hosts_deadline(), connections_.deadline()}));
    // After a failed sync the state on disk is unknown: only a new recovery can say what it is.
    if (const auto failure = hosts_->failure()) return *failure;
    now_ = read_clocks();
    hosts_->begin_turn();
    progress_ = progress();
    connections_.take_input(progress_);
    advance_hosts();
    connections_.give_output();
    return {};
  }

  void announce(const std::vector<OpenListener>& listeners) const {
    // A collector may mix standard output into the log, so that then has nothing but JSON.
    if (config_.log_style == log::Style::Json) {
      log::info("Koine {} is ready, with its data in {}", version(), hosts_->place());
      for (const OpenListener& it : listeners) log::info("the {} door is at {}", it.name, it.url);
      if (gate_.is_open_to_all()) log::info("no user is defined, so any name and password log in");
      if (config_.sync == Sync::Interval)
        log::warning("sync is \"interval\", so a crash can lose messages");
      return;
    }
    std::string text =
        fmt::format("Koine {} is ready, with its data in {}\n", version(), hosts_->place());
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
  /// Null unless the journals are in PostgreSQL. It is then `hosts_`.
  Cluster* cluster_ = nullptr;
  std::unique_ptr<HostSet> hosts_;
  ThreadWorker hashing_{loop_, "koine-login"};
  Gate gate_;
  Catalog catalog_;
  DoorCommons commons_;
  Connections connections_;
  std::size_t listening_count_ = 0;
  bool is_serving_ = false;
  bool stop_wanted_ = false;
  std::uint64_t progress_ = 0;
};

}  // namespace

Result<void> serve(const Config& config) {
  log::set_level(config.log_level);
  log::set_style(config.log_style);
  // These should be errors of the call that caused them, not the end of the process.
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  Server server(config);
  KOINE_TRY(server.start());
  KOINE_TRY(server.run());
  return server.stop();
}

}  // namespace koine
