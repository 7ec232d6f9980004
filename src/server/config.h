#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "access/gate.h"
#include "admin/catalog/definitions.h"
#include "base/endpoint.h"
#include "base/log/log.h"
#include "core/types.h"
#include "doors/bmq/commons.h"
#include "doors/kafka/commons.h"
#include "server/tls_context.h"

namespace koine {

struct ListenerConfig {
  bool enabled = true;
  /// Unset for the door's default port, which may be taken without that being an error.
  std::optional<std::uint16_t> port;
};

/// A door can be served plain, over TLS, or both ways.
struct DoorConfig {
  ListenerConfig plain;
  /// Counts only if there is a certificate.
  ListenerConfig tls;
  TlsFiles tls_files;
};

struct ConnectionLimits {
  /// Lowered at start if the process may not open that many files.
  std::size_t count = 100'000;
  Duration handshake_time = std::chrono::seconds(10);
};

struct ClusterSettings {
  /// libpq's URL. Empty for a broker that keeps its journals in files.
  std::string journal;
  /// Empty for its address.
  std::string name;
  std::optional<std::uint16_t> port;
  /// Where the other brokers reach it, if that is not where it listens.
  std::optional<Endpoint> advertised;
  Millis lease{3500};
};

/// All that `koine serve` can be told. docs/configuration.md describes each setting.
struct Config {
  std::string data_dir = "koine-data";
  ClusterSettings cluster;
  std::vector<std::string> bind{"127.0.0.1"};
  bool allow_anonymous = false;
  bool ephemeral_ports = false;
  std::string ready_file;
  log::Level log_level = log::Level::Info;
  log::Style log_style = log::Style::Text;
  Sync sync = Sync::Always;
  /// The default host is served whether or not it is listed.
  std::vector<std::string> virtual_hosts;
  /// By the door's name.
  std::map<std::string, DoorConfig, std::less<>> listeners;
  bmq::Settings bmq;
  kafka::Settings kafka;
  Advertised pulsar_advertised;
  Users users;
  /// By name.
  std::map<std::string, Policy> policies;
  /// Its hosts and users are among those above.
  Definitions definitions;
  HostLimits host_limits;
  DoorLimits door_limits;
  ConnectionLimits connection_limits;
};

}  // namespace koine
