#include "doors/pulsar/web/directory.h"

#include <fmt/core.h>

#include <set>

#include "base/text.h"
#include "doors/pulsar/lookups.h"
#include "wire/pulsar/topic_name.h"

namespace koine::pulsar {
namespace {

/// Namespaces are not made: each is there while a topic has it in its name.
std::set<std::string> all_namespaces(Client& client) {
  std::set<std::string> names{std::string(default_namespace)};
  for_each_topic(client,
                 [&](std::string_view name_space, const Topic&) { names.emplace(name_space); });
  return names;
}

std::string tenant_of(const std::string& name_space) {
  return name_space.substr(0, name_space.find('/'));
}

WebReply show_list(Client& client, const WebRequest& request) {
  const std::deque<std::string>& path = request.path;
  if (path == std::deque<std::string>{"clusters"}) return reply_with(Json::array({"standalone"}));
  std::set<std::string> names;
  if (path == std::deque<std::string>{"tenants"}) {
    for (const std::string& name : all_namespaces(client)) names.insert(tenant_of(name));
    return reply_with(names);
  }
  if (path.size() == 2 && path[0] == "namespaces") {
    names = all_namespaces(client);
    std::erase_if(names, [&](const std::string& name) { return tenant_of(name) != path[1]; });
    return reply_with(names);
  }
  if (path.size() < 3 || path.size() > 4) return no_such_path();
  const std::string name_space = path[1] + "/" + path[2];
  const std::string_view last = path.size() == 4 ? std::string_view(path[3]) : "";
  // The admin clients ask for both kinds, and join the two lists.
  if (path[0] == "non-persistent" || request.find("mode") == "NON_PERSISTENT")
    return reply_with(names);
  if (path[0] == "persistent" && last == "partitioned") {
    for_each_topic(client, [&](std::string_view its_namespace, const Topic& topic) {
      if (its_namespace == name_space && topic.partition_count > 0) names.insert(topic.name());
    });
    return reply_with(names);
  }
  const bool is_list =
      path[0] == "persistent" ? last.empty() : path[0] == "namespaces" && last == "topics";
  return is_list ? reply_with(topics_in(client, name_space)) : no_such_path();
}

/// Set-up scripts make these first. They are there already, and have no policies.
WebReply make_namespace(const WebRequest& request) {
  const Json policies = parse_json(request.body);
  for (const char* name : {"retention_policies", "message_ttl_in_seconds"}) {
    if (!policies.contains(name) || policies[name].is_null()) continue;
    return error_reply(400, fmt::format("Koine's namespaces have no policies, such as {}.", name));
  }
  return {};
}

/// The path is schemas/TENANT/NAMESPACE/TOPIC/schema, and then perhaps a version.
Handled<WebReply> show_schema(Client& client, const std::deque<std::string>& path) {
  constexpr std::array<std::string_view, 21> kinds{
      "NONE",           "STRING",  "JSON",       "PROTOBUF",   "AVRO",
      "BOOLEAN",        "INT8",    "INT16",      "INT32",      "INT64",
      "FLOAT",          "DOUBLE",  "DATE",       "TIME",       "TIMESTAMP",
      "KEY_VALUE",      "INSTANT", "LOCAL_DATE", "LOCAL_TIME", "LOCAL_DATE_TIME",
      "PROTOBUF_NATIVE"};
  const std::string version =
      path.size() == 5 ? ""
                       : version_of(parse_integer<std::uint64_t>(path[5]).value_or(UINT64_MAX));
  const Handled<StoredSchema> stored =
      schema_of(client, fmt::format("{}/{}/{}", path[1], path[2], path[3]), version);
  KOINE_TRY(stored);
  const auto kind = static_cast<std::size_t>(stored->schema.kind);
  Json properties = Json::object();
  for (const auto& [name, value] : stored->schema.properties) properties[std::string(name)] = value;
  return reply_with({{"version", load_big_endian<std::uint64_t>(stored->version.data())},
                     {"type", kinds.at(kind < kinds.size() ? kind : 0)},
                     {"data", stored->schema.definition},
                     {"properties", properties}});
}

}  // namespace

Handled<WebReply> serve_directory(Client& client, const WebRequest& request) {
  const std::deque<std::string>& path = request.path;
  if (request.method == "PUT" && ((path.size() == 2 && path[0] == "tenants") ||
                                  (path.size() == 3 && path[0] == "namespaces"))) {
    return make_namespace(request);
  }
  if (request.method != "GET") return no_such_path();
  const bool is_schema =
      (path.size() == 5 || path.size() == 6) && path[0] == "schemas" && path[4] == "schema";
  return is_schema ? show_schema(client, path) : show_list(client, request);
}

Handled<WebReply> serve_lookup(Client& client, const WebRequest& request, std::string_view topic) {
  KOINE_TRY(partition_count_of(client, topic, true));
  const std::string& host = request.host.empty() ? client.link.own_end().host : request.host;
  const std::string url = service_url(client, host, false).value_or("");
  const std::string tls_url = service_url(client, host, true).value_or("");
  if (url.empty() && tls_url.empty()) return error_reply(503, "The pulsar listener is off.");
  // Some clients insist on both.
  return reply_with({{"brokerUrl", url}, {"nativeUrl", url}, {"brokerUrlTls", tls_url}});
}

}  // namespace koine::pulsar
