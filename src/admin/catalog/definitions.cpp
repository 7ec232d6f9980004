#include "admin/catalog/definitions.h"

#include <fmt/core.h>

#include "admin/catalog/definitions_sections.h"

namespace koine {
namespace {

void read_default_type(const JsonObject& item, const std::string& host, Definitions& definitions) {
  const std::string name =
      item.text_or("default_queue_type", item.object("metadata").text_or("default_queue_type", ""));
  if (name.empty() || name == "undefined") return;
  for (const QueueType type : {QueueType::Classic, QueueType::Quorum, QueueType::Stream}) {
    if (name != type_name_of(type)) continue;
    definitions.hosts[host].entry.default_type = type;
    return;
  }
  sections::omit(definitions, fmt::format("vhost '{}'", host),
                 fmt::format("default_queue_type '{}' is not supported", name));
}

void read_broker_sections(const JsonObject& root, Definitions& definitions) {
  if (!definitions.only_host.empty()) {
    for (const std::string_view name : {"vhosts", "users", "permissions", "UserConfig"}) {
      if (root.find(name) == nullptr) continue;
      sections::omit(definitions, fmt::format("section '{}'", name),
                     "it is not imported into one virtual host");
    }
    return;
  }
  for (const JsonObject& item : root.objects("vhosts"))
    sections::read_host_entry(item, definitions);
  // An export of one host has this at its top.
  read_default_type(root, "/", definitions);
  sections::read_users(root, definitions);
  if (root.find("UserConfig") != nullptr)
    sections::read_service_bus(root.object("UserConfig"), definitions);
}

}  // namespace

void sections::read_host_entry(const JsonObject& item, Definitions& definitions) {
  if (item.find("name") == nullptr) item.fail("name", "is missing");
  const std::string name = read_host(item, definitions, "name");
  const JsonObject metadata = item.object("metadata");
  HostDefinitions& host = definitions.hosts[name];
  host.is_listed = true;
  host.entry.description = item.text_or("description", metadata.text_or("description", ""));
  host.entry.tags = read_tags(item.find("tags") != nullptr ? item : metadata);
  read_default_type(item, name, definitions);
  const std::string subject = fmt::format("vhost '{}'", name);
  omit_others(definitions, subject, item,
              {"name", "description", "tags", "metadata", "default_queue_type", "source"});
  omit_others(definitions, subject, metadata, {"description", "tags", "default_queue_type"});
}

Result<Definitions> read_definitions(const Table& document, Definitions definitions) {
  std::optional<Failure> failure;
  const JsonObject root(document, "", failure);
  read_broker_sections(root, definitions);
  sections::read_topology(root, definitions);
  sections::read_policies(root, definitions);
  if (failure) return *failure;

  const std::initializer_list<std::string_view> known{
      "vhosts", "users", "permissions", "topic_permissions", "exchanges", "queues", "bindings",
      "policies", "operator_policies", "parameters", "global_parameters", "metadata",
      "default_queue_type", "UserConfig",
      // These only say where the file came from.
      "rabbit_version", "rabbitmq_version", "product_name", "product_version",
      "rabbitmq_definition_format", "original_cluster_name", "original_vhost_name", "explanation",
      "description"};
  for (const std::string& name : root.others(known)) {
    sections::omit(definitions, fmt::format("section '{}'", name),
                   "it is not supported" + sections::case_hint(name, known));
  }
  return definitions;
}

}  // namespace koine
