#pragma once

#include <map>
#include <string>
#include <vector>

#include "admin/catalog/entries.h"
#include "doors/amqp10/service_bus/plan.h"

namespace koine {

struct BindingDefinition {
  std::string source;
  std::string destination;
  bool to_exchange = false;
  std::string key;
  Table arguments;
};

struct HostDefinitions {
  HostEntry entry;
  /// If not, it is only named by other items.
  bool is_listed = false;
  std::vector<std::pair<std::string, ExchangeSpec>> exchanges;
  std::vector<std::pair<std::string, QueueSpec>> queues;
  std::vector<BindingDefinition> bindings;
  std::vector<amqp10::service_bus::Plan> entities;
};

/// What RabbitMQ's definitions, or the Service Bus emulator's, ask for.
struct Definitions {
  /// Empty if there is none.
  std::string file;
  /// If it is not empty, every item belongs to this host, whichever it names.
  std::string only_host;
  std::map<std::string, HostDefinitions, std::less<>> hosts;
  /// They have no permissions: those are in `grants`.
  std::map<std::string, User, std::less<>> users;
  /// Of the users that were given one in the clear. They lack a password until it is hashed.
  std::map<std::string, std::string> passwords;
  std::map<GrantKey, Permissions> grants;
  std::vector<Policy> policies;
  /// One line for each thing in the file that is not honoured. None holds a secret.
  std::vector<std::string> omissions;
};

/// Reads what `rabbitmqctl export_definitions` or the management API wrote, or the Service Bus
/// emulator's Config.json. A failure names the place. `definitions` may say what is known of
/// the hosts already.
Result<Definitions> read_definitions(const Table& document, Definitions definitions = {});

}  // namespace koine
