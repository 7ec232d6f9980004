#include "server/definitions_sections.h"

#include <fmt/core.h>

namespace koine::sections {

std::string read_host(const JsonObject& item, Definitions& definitions, std::string_view field) {
  std::string name = item.text_or(field, "/");
  if (name.empty() || name.size() > host_name_size_max) {
    item.fail(field, fmt::format("must have from 1 to {} bytes", host_name_size_max));
  }
  definitions.hosts.try_emplace(name);
  return name;
}

std::string describe(std::string_view kind, std::string_view name, std::string_view host) {
  return fmt::format("{} '{}' in vhost '{}'", kind, name, host);
}

void omit(Definitions& definitions, std::string_view subject, std::string_view reason) {
  definitions.omissions.push_back(fmt::format("{}: {}", subject, reason));
}

void omit_others(Definitions& definitions, std::string_view subject, const JsonObject& item,
                 std::initializer_list<std::string_view> known) {
  for (const std::string& name : item.others(known)) {
    omit(definitions, subject, fmt::format("'{}' is not supported", name));
  }
}

}  // namespace koine::sections
