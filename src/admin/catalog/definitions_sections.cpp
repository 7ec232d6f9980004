#include "admin/catalog/definitions_sections.h"

#include <boost/algorithm/string.hpp>
#include <fmt/core.h>

namespace koine::sections {

std::string read_host(const JsonObject& item, Definitions& definitions, std::string_view field) {
  std::string name =
      definitions.only_host.empty() ? item.text_or(field, "/") : definitions.only_host;
  if (name.empty() || name.size() > host_name_size_max) {
    item.fail(field, fmt::format("must have from 1 to {} bytes", host_name_size_max));
  }
  definitions.hosts.try_emplace(name);
  return name;
}

std::vector<std::string> read_tags(const JsonObject& item) {
  std::vector<std::string> tags;
  const Value* value = item.find("tags");
  if (const Array* list = value != nullptr ? value->get_if<Array>() : nullptr) {
    for (const Value& tag : *list) {
      if (tag.get_if<std::string>() == nullptr) item.fail("tags", "must be a list of texts");
      tags.push_back(to_text(tag).value_or(""));
    }
  } else {
    boost::algorithm::split(tags, item.text_or("tags", ""), [](char it) { return it == ','; });
  }
  for (std::string& tag : tags) boost::algorithm::trim(tag);
  std::erase(tags, "");
  return tags;
}

std::string describe(std::string_view kind, std::string_view name, std::string_view host) {
  return fmt::format("{} '{}' in vhost '{}'", kind, name, host);
}

void omit(Definitions& definitions, std::string_view subject, std::string_view reason) {
  definitions.omissions.push_back(fmt::format("{}: {}", subject, reason));
}

std::string case_hint(std::string_view name, std::initializer_list<std::string_view> known) {
  for (const std::string_view meant : known) {
    if (boost::iequals(name, meant)) return fmt::format("; did you mean '{}'?", meant);
  }
  return "";
}

void omit_others(Definitions& definitions, std::string_view subject, const JsonObject& item,
                 std::initializer_list<std::string_view> known) {
  for (const std::string& name : item.others(known)) {
    omit(definitions, subject,
         fmt::format("'{}' is not supported{}", name, case_hint(name, known)));
  }
}

}  // namespace koine::sections
