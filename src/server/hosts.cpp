#include "server/hosts.h"

#include <algorithm>
#include <random>
#include <set>

#include "doors/amqp09/door.h"
#include "doors/redis/laravel.h"
#include "journal/file/file_journal.h"
#include "server/doors.h"

namespace koine {
namespace {

std::vector<Policy> all_policies(const Config& config) {
  std::vector<Policy> policies;
  policies.reserve(config.policies.size() + config.definitions.policies.size());
  for (const auto& [name, policy] : config.policies) policies.push_back(policy);
  policies.insert(policies.end(), config.definitions.policies.begin(),
                  config.definitions.policies.end());
  return policies;
}

}  // namespace

Hosts::Hosts(EventLoop& loop, const Now& now)
    : loop_(loop),
      now_(now),
      codecs_(all_codecs()),
      reads_(loop, "koine-read"),
      housekeeping_(loop, "koine-tidy") {}

Hosts::~Hosts() {
  // Their jobs point into the journals.
  reads_.stop();
  housekeeping_.stop();
  for (Served& served : served_) served.commits.stop();
}

Result<void> Hosts::lock(const std::string& data_dir) {
  auto directory = DataDirectory::open(data_dir, DataDirectory::IfMissing::Create);
  KOINE_TRY(directory);
  directory_ = std::move(*directory);
  return {};
}

Result<void> Hosts::open(const Config& config, Gate& gate) {
  std::set<std::string> names(config.virtual_hosts.begin(), config.virtual_hosts.end());
  names.emplace(Gate::default_host);
  const auto stored = directory_->host_names();
  KOINE_TRY(stored);
  for (const std::string& name : *stored) {
    if (names.contains(name)) continue;
    log::warning("virtual host '{}' is not configured, so its data is kept but not served", name);
  }
  for (const std::string& name : names) {
    const Result<Host*> host = open_host(name, config);
    if (!host) {
      return Failure{fmt::format(
          "cannot open virtual host '{0}': {1}. If its data is damaged, `koine check --data-dir "
          "{2}` names each fault, and `koine repair --data-dir {2}` saves the rest",
          name, host.error().message, config.data_dir)};
    }
    const auto defined = config.definitions.hosts.find(name);
    gate.add_host(**host, defined != config.definitions.hosts.end() ? defined->second.default_type
                                                                    : QueueType::Classic);
  }
  return {};
}

Result<Host*> Hosts::open_host(const std::string& name, const Config& config) {
  Served& served = served_.emplace_back(loop_);
  auto disk = directory_->open_host(name);
  KOINE_TRY(disk);
  served.disk = std::move(*disk);
  std::random_device random;
  auto journal =
      open_file_journal(*served.disk, {served.commits, reads_, housekeeping_},
                        {.store_id = std::uniform_int_distribution<std::uint64_t>()(random)});
  KOINE_TRY(journal);
  served.journal = std::move(*journal);
  auto host = Host::open(
      *served.journal,
      {name, config.host_limits, amqp09::builtin_exchanges(),
       policies_of(name, all_policies(config), config.bmq.domains), redis::laravel_tokens()},
      codecs_, now_);
  KOINE_TRY(host);
  served.host = std::move(*host);
  return served.host.get();
}

Result<void> Hosts::define(const Definitions& definitions, const AwaitDisk& await_disk) {
  for (const std::string& omission : definitions.omissions) log_omission(omission);
  for (const Served& served : served_) {
    const auto its_own = definitions.hosts.find(served.host->name());
    if (its_own == definitions.hosts.end()) continue;
    KOINE_TRY(load_definitions(*served.host, its_own->second, await_disk));
  }
  if (!definitions.file.empty()) log::info("loaded the definitions in {}", definitions.file);
  return {};
}

void Hosts::advance() {
  for (const Served& served : served_) served.host->advance();
}

Instant Hosts::deadline() const {
  Instant first = never;
  for (const Served& served : served_) first = std::min(first, served.host->deadline());
  return first;
}

std::uint64_t Hosts::progress() const {
  std::uint64_t sum = 0;
  for (const Served& served : served_) sum += served.host->progress();
  return sum;
}

std::optional<Failure> Hosts::failure() const {
  for (const Served& served : served_) {
    if (served.host->failure()) return served.host->failure();
  }
  return std::nullopt;
}

void Hosts::stop() {
  for (const Served& served : served_) served.host->stop();
}

bool Hosts::have_stopped() const {
  return std::ranges::all_of(served_, [](const Served& it) { return it.host->has_stopped(); });
}

}  // namespace koine
