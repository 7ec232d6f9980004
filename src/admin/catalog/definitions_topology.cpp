#include <fmt/core.h>

#include <algorithm>

#include "access/arguments.h"
#include "admin/catalog/definitions_sections.h"

namespace koine::sections {
namespace {

void fail_arguments(const JsonObject& item, const ArgumentFault& fault) {
  item.fail("arguments", fmt::format("do not work: {}{}", fault.what, fault.why));
}

void read_exchange(const JsonObject& item, Definitions& definitions) {
  const std::string name = item.text("name");
  const std::string host = read_host(item, definitions);
  const std::string subject = describe("exchange", name, host);
  const std::string type = item.text("type");
  const JsonObject arguments = item.object("arguments");
  ExchangeSpec spec{.durable = item.flag_or("durable", true),
                    .auto_delete = item.flag_or("auto_delete", false),
                    .internal = item.flag_or("internal", false),
                    .arguments = arguments.fields()};
  // The default exchange is always there.
  if (name.empty()) return;
  const std::string routing = type == "x-delayed-message" ? arguments.text("x-delayed-type") : type;
  if (!is_exchange_type(routing)) {
    omit(definitions, subject, fmt::format("type '{}' is not supported", routing));
    return;
  }
  if (const auto applied = apply_exchange_arguments(type, spec); !applied) {
    fail_arguments(item, applied.error());
  }
  omit_others(definitions, subject, item,
              {"name", "vhost", "type", "durable", "auto_delete", "internal", "arguments"});
  omit_others(definitions, subject, arguments,
              {"alternate-exchange", "x-delayed-type", "hash-header", "hash-property"});
  definitions.hosts[host].exchanges.emplace_back(name, std::move(spec));
}

/// An export may give the type beside the arguments, as "quorum" or "rabbit_quorum_queue".
std::string read_queue_type(const JsonObject& item) {
  std::string type = item.text_or("type", "classic");
  for (const std::string_view known : {"classic", "quorum", "stream"}) {
    if (type == fmt::format("rabbit_{}_queue", known)) type = known;
  }
  return item.object("arguments").text_or("x-queue-type", type);
}

void read_queue(const JsonObject& item, Definitions& definitions) {
  const std::string name = item.text("name");
  const std::string host = read_host(item, definitions);
  const std::string subject = describe("queue", name, host);
  const std::string type = read_queue_type(item);
  QueueSpec spec{.durable = item.flag_or("durable", true),
                 .auto_delete = item.flag_or("auto_delete", false),
                 .arguments = item.object("arguments").fields()};
  if (name.starts_with(reserved_prefix)) {
    omit(definitions, subject, "amq. is a reserved prefix");
    return;
  }
  if (type != "classic" && type != "quorum" && type != "stream") {
    omit(definitions, subject, fmt::format("type '{}' is not supported", type));
    return;
  }
  if (type != "classic" && find_field(spec.arguments, "x-queue-type") == nullptr) {
    spec.arguments.push_back({"x-queue-type", {type}});
  }
  if (item.find("type") == nullptr)
    default_queue_type(spec, definitions.hosts[host].entry.default_type);
  if (const auto applied = apply_queue_arguments(spec); !applied) {
    fail_arguments(item, applied.error());
  }
  omit_others(definitions, subject, item,
              {"name", "vhost", "type", "durable", "auto_delete", "arguments"});
  for (const Field& argument : spec.arguments) {
    if (std::ranges::count(known_queue_arguments(type_of(spec)), argument.name) > 0) continue;
    omit(definitions, subject, fmt::format("'{}' is not supported", argument.name));
  }
  definitions.hosts[host].queues.emplace_back(name, std::move(spec));
}

void read_binding(const JsonObject& item, Definitions& definitions) {
  const std::string host = read_host(item, definitions);
  const std::string type = item.text("destination_type");
  if (type != "queue" && type != "exchange") {
    item.fail("destination_type", R"(must be "queue" or "exchange")");
  }
  BindingDefinition binding{item.text("source"), item.text("destination"), type == "exchange",
                            item.text_or("routing_key", ""), item.object("arguments").fields()};
  omit_others(definitions, describe("binding to", binding.destination, host), item,
              {"vhost", "source", "destination", "destination_type", "routing_key", "arguments",
               "properties_key"});
  definitions.hosts[host].bindings.push_back(std::move(binding));
}

}  // namespace

void read_topology(const JsonObject& root, Definitions& definitions) {
  for (const JsonObject& item : root.objects("exchanges")) read_exchange(item, definitions);
  for (const JsonObject& item : root.objects("queues")) read_queue(item, definitions);
  for (const JsonObject& item : root.objects("bindings")) read_binding(item, definitions);
}

}  // namespace koine::sections
