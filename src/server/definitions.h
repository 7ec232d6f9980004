#pragma once

#include <map>
#include <string>
#include <vector>

#include "access/arguments.h"
#include "access/users.h"
#include "doors/amqp10/service_bus/plan.h"
#include "server/policy.h"

namespace koine {

/// Percent-encoded, it must fit in a file name.
inline constexpr std::size_t host_name_size_max = 80;

struct BindingDefinition {
  std::string source;
  std::string destination;
  bool to_exchange = false;
  std::string key;
  Table arguments;
};

struct HostDefinitions {
  QueueType default_type = QueueType::Classic;
  std::vector<std::pair<std::string, ExchangeSpec>> exchanges;
  std::vector<std::pair<std::string, QueueSpec>> queues;
  std::vector<BindingDefinition> bindings;
  std::vector<amqp10::service_bus::Plan> entities;
};

/// What RabbitMQ's definitions, or the Service Bus emulator's, ask for.
struct Definitions {
  /// Empty if there is none.
  std::string file;
  std::map<std::string, HostDefinitions, std::less<>> hosts;
  std::map<std::string, User, std::less<>> users;
  std::vector<Policy> policies;
  /// One line for each thing in the file that is not honoured. None holds a secret.
  std::vector<std::string> omissions;
};

}  // namespace koine
