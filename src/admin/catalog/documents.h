#pragma once

#include "admin/calls/json.h"
#include "admin/catalog/entries.h"

// An entry as JSON: how it is stored, exported and shown. Each is an item of RabbitMQ's
// definitions.
namespace koine {

[[nodiscard]] admin::Json document_of(const std::string& name, const HostEntry& host);
[[nodiscard]] admin::Json document_of(const std::string& name, const User& user);
[[nodiscard]] admin::Json document_of(const GrantKey& key, const Permissions& permissions);
[[nodiscard]] admin::Json document_of(const PolicyKey& key, const Policy& policy);

}  // namespace koine
