#include "doors/pulsar/web/request.h"

#include <fmt/core.h>

#include "base/percent.h"
#include "base/text.h"

namespace koine::pulsar {

WebRequest::WebRequest(const http::Incoming& incoming)
    : method(incoming.method), body(incoming.body) {
  const std::string header(incoming.find("host").value_or(""));
  host = parse_endpoint(header).value_or(parse_endpoint(header + ":80").value_or(Endpoint())).host;
  for (std::string_view rest = incoming.path(); !rest.empty();) {
    const std::string_view segment = take_until(rest, '/');
    if (!segment.empty()) path.push_back(percent_decoded(segment));
  }
  std::string_view form = incoming.query();
  while (std::optional<FormField> field = take_form_field(form))
    query.emplace(std::move(field->name), std::move(field->value));
}

bool WebRequest::take(std::initializer_list<std::string_view> start) {
  if (path.size() < start.size() || !std::equal(start.begin(), start.end(), path.begin()))
    return false;
  path.erase(path.begin(), path.begin() + std::ssize(start));
  return true;
}

std::optional<std::string> WebRequest::take_topic() {
  if (path.size() < 4 || (path[0] != "persistent" && path[0] != "non-persistent"))
    return std::nullopt;
  std::string topic = fmt::format("{}://{}/{}/{}", path[0], path[1], path[2], path[3]);
  path.erase(path.begin(), path.begin() + 4);
  return topic;
}

std::optional<std::string_view> WebRequest::find(std::string_view name) const {
  const auto found = query.find(name);
  return found == query.end() ? std::nullopt : std::optional<std::string_view>(found->second);
}

Handled<std::int32_t> WebRequest::number(std::string_view name, std::int32_t fallback) const {
  const std::optional<std::string_view> text = find(name);
  const std::int32_t value = text ? parse_integer<std::int32_t>(*text).value_or(-1) : fallback;
  if (value < 0) return not_allowed(fmt::format("{} must be a number from 0.", name));
  return value;
}

}  // namespace koine::pulsar
