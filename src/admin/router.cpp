#include "admin/router.h"

#include <algorithm>

#include "admin/api/routes.h"
#include "admin/rabbitmq/routes.h"
#include "base/text.h"

namespace koine::admin {

namespace {

std::string_view take_part(std::string_view& path) {
  const std::string_view part = path.substr(1, path.find('/', 1) - 1);
  path.remove_prefix(1 + part.size());
  return part;
}

std::optional<std::vector<std::string>> match(std::string_view pattern, std::string_view path) {
  std::vector<std::string> parts;
  while (!pattern.empty() && path.starts_with('/')) {
    const std::string_view wanted = take_part(pattern);
    const std::string_view part = take_part(path);
    if (wanted == "{}") {
      parts.push_back(percent_decoded(part));
    } else if (wanted != part) {
      return std::nullopt;
    }
  }
  if (!pattern.empty() || !(path.empty() || path == "/")) return std::nullopt;
  return parts;
}

}  // namespace

Handled<Routed> find_route(const http::Incoming& request) {
  const std::string_view method = request.method == "HEAD" ? "GET" : request.method;
  bool is_known = false;
  for (const std::span<const Route> routes : {api::routes(), rabbitmq::routes()}) {
    for (const Route& route : routes) {
      std::optional<std::vector<std::string>> parts = match(route.pattern, request.path());
      if (parts && route.method == method) return Routed{&route, std::move(*parts)};
      is_known |= parts.has_value();
    }
  }
  if (is_known) return Fault{405, "method_not_allowed", "This path does not take that method."};
  return not_found(
      "There is nothing here. The console is at /, the API's description at /api/v1/openapi.yaml, "
      "and STOMP over WebSocket at /ws.");
}

Handled<> check_parameters(const Route& route, const Call& call) {
  if (!route.parameters) return {};
  const std::string known = fmt::format(" {} ", *route.parameters);
  for (const FormField& field : call.parameters()) {
    if (field.name.find(' ') == std::string::npos &&
        known.find(fmt::format(" {} ", field.name)) != std::string::npos)
      continue;
    return bad_request("There is no parameter {} here. This path takes: {}.", in_quotes(field.name),
                       route.parameters->empty() ? "none" : *route.parameters);
  }
  return {};
}

}  // namespace koine::admin
