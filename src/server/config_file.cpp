#include "server/config_file.h"

#include <algorithm>

#include "server/definitions_file.h"
#include "server/domain_settings.h"
#include "server/doors.h"
#include "server/policy_settings.h"
#include "server/schema.h"
#include "server/user_settings.h"

namespace koine {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t count_max = 1'000'000'000;

void add_general(Schema& schema, Config& config) {
  schema.add("data_dir", [&](const Setting& it) { return assign(config.data_dir, it.path()); });
  schema.add("bind", [&](const Setting& it) -> Result<void> {
    KOINE_TRY(assign(config.bind, it.texts()));
    if (config.bind.empty()) return Failure{"must name an address, such as \"127.0.0.1\""};
    return {};
  });
  schema.add("allow_anonymous",
             [&](const Setting& it) { return assign(config.allow_anonymous, it.flag()); });
  // The words are in the order of their enumerators.
  schema.add("log_level", [&](const Setting& it) {
    return assign(config.log_level, it.choice({"debug", "info", "warning", "error", "off"}));
  });
  schema.add("log_format", [&](const Setting& it) {
    return assign(config.log_style, it.choice({"text", "json"}));
  });
  schema.add("sync", [&](const Setting& it) {
    return assign(config.sync, it.choice({"always", "interval"}));
  });
  schema.add("virtual_hosts", [&](const Setting& it) -> Result<void> {
    KOINE_TRY(assign(config.virtual_hosts, it.texts()));
    for (const std::string& name : config.virtual_hosts) {
      if (name.size() <= host_name_size_max) continue;
      return Failure{fmt::format("must hold names of at most {} bytes", host_name_size_max)};
    }
    return {};
  });
}

void add_listener(Schema& schema, const std::string& table, ListenerConfig& listener) {
  schema.add(table + ".enabled",
             [&](const Setting& it) { return assign(listener.enabled, it.flag()); });
  schema.add(table + ".port", [&](const Setting& it) {
    return assign(listener.port.emplace(), it.number(0, UINT16_MAX));
  });
}

void add_door(Schema& schema, const std::string& table, DoorConfig& door) {
  add_listener(schema, table, door.plain);
  add_listener(schema, table + ".tls", door.tls);
  TlsFiles& files = door.tls_files;
  schema.add(table + ".tls.certificate",
             [&](const Setting& it) { return assign(files.certificate, it.path()); });
  schema.add(table + ".tls.key", [&](const Setting& it) { return assign(files.key, it.path()); });
  schema.add(table + ".tls.client_ca",
             [&](const Setting& it) { return assign(files.client_ca, it.path()); });
  schema.add_check(table + ".tls", [&](const Setting&) -> Result<void> {
    if (!door.tls.enabled || (!files.certificate.empty() && !files.key.empty())) return {};
    return Failure{"needs both certificate and key"};
  });
}

void add_endpoint(Schema& schema, const std::string& key, std::optional<Endpoint>& field) {
  schema.add(key, [&field](const Setting& it) -> Result<void> {
    const Result<std::string> text = it.text();
    KOINE_TRY(text);
    field = parse_endpoint(*text);
    if (!field) return Failure{"must be HOST:PORT, such as \"broker.example.com:9092\""};
    return {};
  });
}

void add_advertised(Schema& schema, const std::string& table, Advertised& advertised) {
  add_endpoint(schema, table + ".advertised", advertised.plain);
  add_endpoint(schema, table + ".tls.advertised", advertised.tls);
}

void add_cluster(Schema& schema, ClusterSettings& cluster) {
  schema.add("journal", [&](const Setting& it) -> Result<void> {
    KOINE_TRY(assign(cluster.journal, it.text()));
    if (cluster.journal.empty()) return Failure{"must be a URL that starts with postgresql://"};
    return {};
  });
  schema.add("cluster.name", [&](const Setting& it) { return assign(cluster.name, it.text()); });
  schema.add("cluster.port", [&](const Setting& it) {
    return assign(cluster.port.emplace(), it.number(0, UINT16_MAX));
  });
  add_endpoint(schema, "cluster.advertised", cluster.advertised);
  schema.add("cluster.lease",
             [&](const Setting& it) { return assign(cluster.lease, it.duration(1s, 5min)); });
}

void add_kafka(Schema& schema, kafka::Settings& settings) {
  add_advertised(schema, "listeners.kafka", settings.advertised);
  schema.add("kafka.default_partitions", [&](const Setting& it) {
    return assign(settings.default_partitions, it.number(1, partitions_max));
  });
  schema.add("kafka.auto_create_topics",
             [&](const Setting& it) { return assign(settings.auto_create_topics, it.flag()); });
}

void add_limits(Schema& schema, Config& config) {
  const auto add_count = [&](const std::string& name, auto& field, std::size_t min,
                             std::size_t max) {
    schema.add("limits." + name, [&field, min, max](const Setting& it) {
      return assign(field, it.number(min, max));
    });
  };
  const auto add_size = [&](const std::string& name, auto& field, std::size_t min,
                            std::size_t max) {
    schema.add("limits." + name,
               [&field, min, max](const Setting& it) { return assign(field, it.size(min, max)); });
  };
  add_size("message_size", config.door_limits.message_size, kibibyte, 512 * mebibyte);
  add_count("channels", config.door_limits.channels, 1, UINT16_MAX);
  add_count("connections", config.connection_limits.count, 1, count_max);
  schema.add("limits.handshake_time", [&](const Setting& it) {
    return assign(config.connection_limits.handshake_time, it.duration(100ms, 10min));
  });
  schema.add("limits.script_time", [&](const Setting& it) {
    return assign(config.door_limits.script_time, it.duration(10ms, 1min));
  });
  add_size("script_memory", config.door_limits.script_memory, mebibyte, gibibyte);
  HostLimits& host = config.host_limits;
  add_count("queues", host.queues, 1, count_max);
  add_count("lists", host.lists, 1, count_max);
  add_count("groups_per_queue", host.groups_per_queue, 1, count_max);
  add_count("lanes", host.lanes, 1, count_max);
  // The built-in exchanges count.
  add_count("exchanges", host.exchanges, 16, count_max);
  add_count("bindings", host.bindings, 1, count_max);
  add_count("consumers", host.consumers, 1, count_max);
  add_size("cache_size", host.cache_size, mebibyte, 64 * gibibyte);
  add_size("key_space_size", host.key_space_size, 64 * kibibyte, 64 * gibibyte);
  add_size("batch_size", host.batch_size, 64 * kibibyte, 256 * mebibyte);
  add_size("history_size", host.history_size, 0, 16 * gibibyte);
}

/// The file is read at once, because the checks of users and policies need its hosts.
void add_definitions(Schema& schema, Definitions& definitions) {
  schema.add("definitions", [&](const Setting& it) -> Result<void> {
    const Result<std::string> file = it.path();
    KOINE_TRY(file);
    if (!definitions.file.empty()) return {};
    Result<Definitions> read = read_definitions_file(*file);
    if (!read) return Failure{"cannot be loaded: " + read.error().message};
    definitions = std::move(*read);
    return {};
  });
}

void adopt_definitions(Config& config) {
  for (const auto& [name, host] : config.definitions.hosts) {
    if (name == Gate::default_host || std::ranges::count(config.virtual_hosts, name) > 0) continue;
    config.virtual_hosts.push_back(name);
  }
  for (const auto& [name, user] : config.definitions.users) {
    if (config.users.by_name.try_emplace(name, user).second) continue;
    config.definitions.omissions.push_back(
        fmt::format("user '{}': the configuration's user of that name replaces it", name));
  }
}

}  // namespace

Result<Config> load_config(const std::string& file, const std::string& definitions_file) {
  Config config;
  if (!definitions_file.empty()) {
    Result<Definitions> definitions = read_definitions_file(definitions_file);
    KOINE_TRY(definitions);
    config.definitions = std::move(*definitions);
  }
  Schema schema;
  add_general(schema, config);
  add_cluster(schema, config.cluster);
  add_definitions(schema, config.definitions);
  for (const DoorKind& kind : door_kinds()) {
    const std::string name(kind.name);
    add_door(schema, "listeners." + name, config.listeners[name]);
  }
  schema.add("listeners.bmq.user",
             [&](const Setting& it) { return assign(config.bmq.user, it.text()); });
  add_domain_settings(schema, config.bmq.domains);
  add_kafka(schema, config.kafka);
  add_advertised(schema, "listeners.pulsar", config.pulsar_advertised);
  add_user_settings(schema, config);
  add_limits(schema, config);
  add_policy_settings(schema, config);
  if (!file.empty()) KOINE_TRY(schema.load(file));
  adopt_definitions(config);
  return config;
}

}  // namespace koine
