#pragma once

#include "server/definitions.h"
#include "server/json_object.h"

// The readers of a definitions file's sections, and what they share.
namespace koine::sections {

void read_users(const JsonObject& root, Definitions& definitions);
/// Exchanges, queues and bindings.
void read_topology(const JsonObject& root, Definitions& definitions);
/// Policies, and the parameters, among which operator policies are exported.
void read_policies(const JsonObject& root, Definitions& definitions);
/// The `UserConfig` of the Service Bus emulator, whose entities go in the host `/`.
void read_service_bus(const JsonObject& config, Definitions& definitions);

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

}  // namespace koine::sections
