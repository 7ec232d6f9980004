#include "server/definitions_file.h"

#include <fmt/core.h>

#include "server/definitions_sections.h"
#include "server/json_file.h"

namespace koine {
namespace {

void omit_default_queue_type(const JsonObject& host, std::string_view subject,
                             Definitions& definitions) {
  const std::string type = host.text_or(
      "default_queue_type", host.object("metadata").text_or("default_queue_type", "classic"));
  if (type == "classic" || type == "undefined") return;
  sections::omit(definitions, subject,
                 fmt::format("default_queue_type '{}' is not supported, so a declaration without "
                             "x-queue-type means a classic queue",
                             type));
}

void read_hosts(const JsonObject& root, Definitions& definitions) {
  for (const JsonObject& item : root.objects("vhosts")) {
    if (item.find("name") == nullptr) item.fail("name", "is missing");
    const std::string subject =
        fmt::format("vhost '{}'", sections::read_host(item, definitions, "name"));
    omit_default_queue_type(item, subject, definitions);
    sections::omit_others(definitions, subject, item,
                          {"name", "description", "metadata", "default_queue_type"});
    sections::omit_others(definitions, subject, item.object("metadata"),
                          {"description", "default_queue_type"});
  }
  // An export of one host has these at its top.
  omit_default_queue_type(root, "vhost '/'", definitions);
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
  if (failure) return Failure{fmt::format("{}: {}", file, failure->message)};

  for (const std::string& name :
       root.others({"vhosts", "users", "permissions", "topic_permissions", "exchanges", "queues",
                    "bindings", "policies", "operator_policies", "parameters", "global_parameters",
                    "metadata", "default_queue_type",
                    // These only say where the file came from.
                    "rabbit_version", "rabbitmq_version", "product_name", "product_version",
                    "rabbitmq_definition_format", "original_cluster_name", "original_vhost_name",
                    "explanation", "description"})) {
    sections::omit(definitions, fmt::format("section '{}'", name), "it is not supported");
  }
  return definitions;
}

}  // namespace koine
