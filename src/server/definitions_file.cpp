#include "server/definitions_file.h"

#include <fmt/core.h>

#include "server/definitions_sections.h"
#include "server/json_file.h"

namespace koine {
namespace {

void read_default_type(const JsonObject& item, const std::string& host, Definitions& definitions) {
  const std::string name = item.text_or(
      "default_queue_type", item.object("metadata").text_or("default_queue_type", "classic"));
  if (name == "classic" || name == "undefined") return;
  for (const QueueType type : {QueueType::Quorum, QueueType::Stream}) {
    if (name != type_name_of(type)) continue;
    definitions.hosts[host].default_type = type;
    return;
  }
  sections::omit(definitions, fmt::format("vhost '{}'", host),
                 fmt::format("default_queue_type '{}' is not supported", name));
}

void read_hosts(const JsonObject& root, Definitions& definitions) {
  for (const JsonObject& item : root.objects("vhosts")) {
    if (item.find("name") == nullptr) item.fail("name", "is missing");
    const std::string host = sections::read_host(item, definitions, "name");
    const std::string subject = fmt::format("vhost '{}'", host);
    read_default_type(item, host, definitions);
    sections::omit_others(definitions, subject, item,
                          {"name", "description", "metadata", "default_queue_type"});
    sections::omit_others(definitions, subject, item.object("metadata"),
                          {"description", "default_queue_type"});
  }
  // An export of one host has these at its top.
  read_default_type(root, "/", definitions);
}

}  // namespace

Result<Definitions> read_definitions(const std::string& file) {
  const Result<Value> json = read_json_file(file);
  KOINE_TRY(json);
  const auto* fields = json->get_if<Table>();
  if (fields == nullptr) return Failure{file + ": the file must hold one JSON object"};

  std::optional<Failure> failure;
  const JsonObject root(*fields, "", failure);
  Definitions definitions{.file = file};
  read_hosts(root, definitions);
  sections::read_users(root, definitions);
  sections::read_topology(root, definitions);
  sections::read_policies(root, definitions);
  if (root.find("UserConfig") != nullptr)
    sections::read_service_bus(root.object("UserConfig"), definitions);
  if (failure) return Failure{fmt::format("{}: {}", file, failure->message)};

  for (const std::string& name :
       root.others({"vhosts", "users", "permissions", "topic_permissions", "exchanges", "queues",
                    "bindings", "policies", "operator_policies", "parameters", "global_parameters",
                    "metadata", "default_queue_type", "UserConfig",
                    // These only say where the file came from.
                    "rabbit_version", "rabbitmq_version", "product_name", "product_version",
                    "rabbitmq_definition_format", "original_cluster_name", "original_vhost_name",
                    "explanation", "description"})) {
    sections::omit(definitions, fmt::format("section '{}'", name), "it is not supported");
  }
  return definitions;
}

}  // namespace koine
