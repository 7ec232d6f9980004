#include "admin/catalog/documents.h"

namespace koine {

using admin::Json;

Json document_of(const std::string& name, const HostEntry& host) {
  Json metadata{{"description", host.description},
                {"tags", host.tags},
                {"default_queue_type", type_name_of(host.default_type)}};
  Json document = metadata;
  document["name"] = name;
  document["metadata"] = std::move(metadata);
  return document;
}

Json document_of(const std::string& name, const User& user) {
  Json document{{"name", name},
                {"password_hash", user.password ? user.password->hash() : ""},
                {"hashing_algorithm", "rabbit_password_hashing_sha256"},
                {"tags", user.tags},
                {"limits", Json::object()},
                {"full_rights", user.has_full_rights},
                {"default_host", user.default_host}};
  if (user.password) document["hashing_algorithm"] = user.password->algorithm();
  return document;
}

Json document_of(const GrantKey& key, const Permissions& permissions) {
  Json document{{"user", key.user}, {"vhost", key.host}};
  for (const Right right : all_rights) document[name_of(right)] = permissions.pattern_of(right);
  return document;
}

Json document_of(const PolicyKey& key, const Policy& policy) {
  return {{"vhost", key.host},
          {"name", key.name},
          {"pattern", policy.pattern_text},
          {"apply-to", Policy::scope_names().at(static_cast<std::size_t>(policy.scope))},
          {"priority", policy.priority},
          {"definition", admin::json_of(policy.definition)}};
}

}  // namespace koine
