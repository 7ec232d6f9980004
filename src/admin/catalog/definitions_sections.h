#pragma once

#include "admin/calls/json_object.h"
#include "admin/catalog/definitions.h"

// The readers of a definitions file's sections, and what they share.
namespace koine::sections {

void read_users(const JsonObject& root, Definitions& definitions);
/// Exchanges, queues and bindings.
void read_topology(const JsonObject& root, Definitions& definitions);
/// Policies, and the parameters, among which operator policies are exported.
void read_policies(const JsonObject& root, Definitions& definitions);
/// The `UserConfig` of the Service Bus emulator, whose entities go in the host `/`.
void read_service_bus(const JsonObject& config, Definitions& definitions);

// One item of a section.
void read_host_entry(const JsonObject& item, Definitions& definitions);
void read_user(const JsonObject& item, Definitions& definitions);
void read_grant(const JsonObject& item, Definitions& definitions);
/// `item` has the name and the host, and `body` the rest.
void read_policy(const JsonObject& item, const JsonObject& body, bool is_operator,
                 Definitions& definitions);

/// A list, or text with commas between.
[[nodiscard]] std::vector<std::string> read_tags(const JsonObject& item);
/// The host that the field names, which is then served. An export of one host names none.
std::string read_host(const JsonObject& item, Definitions& definitions,
                      std::string_view field = "vhost");

/// Such as "queue 'q' in vhost '/'".
[[nodiscard]] std::string describe(std::string_view kind, std::string_view name,
                                   std::string_view host);
void omit(Definitions& definitions, std::string_view subject, std::string_view reason);
/// Lists each field of `item` that is not among `known`.
void omit_others(Definitions& definitions, std::string_view subject, const JsonObject& item,
                 std::initializer_list<std::string_view> known);
/// To end a warning about an unknown `name`: empty, unless it is one of `known` in another case.
std::string case_hint(std::string_view name, std::initializer_list<std::string_view> known);

}  // namespace koine::sections
