#include "access/browser_guard.h"

#include <algorithm>
#include <array>

namespace koine {
namespace {

/// Whether nobody on the internet can decide what the name in a Host header resolves to.
bool is_private_host(std::string_view host) {
  if (host.starts_with('[')) return true;
  std::string_view name = host.substr(0, host.find(':'));
  if (name.ends_with('.')) name.remove_suffix(1);
  const std::size_t dot = name.rfind('.');
  if (dot == std::string_view::npos) return true;
  if (name.find_first_not_of("0123456789.") == std::string_view::npos) return true;
  constexpr std::array<std::string_view, 5> endings{"localhost", "localdomain", "local", "internal",
                                                    "svc"};
  return std::ranges::any_of(endings, [&](std::string_view ending) {
    return http::equals_in_any_case(name.substr(dot + 1), ending);
  });
}

bool is_origin_of(std::string_view origin, std::string_view host) {
  const std::size_t scheme_end = origin.find("://");
  return scheme_end != std::string_view::npos &&
         http::equals_in_any_case(origin.substr(scheme_end + 3), host);
}

}  // namespace

bool is_from_another_origin(const http::Incoming& request) {
  const auto origin = request.find("origin");
  const auto site = request.find("sec-fetch-site");
  // No page can set this header, and a proxy may have changed Host.
  if (site == "same-origin") return false;
  const bool follows_link = request.method == "GET" && request.find("sec-fetch-mode") == "navigate";
  return (origin && !is_origin_of(*origin, request.find("host").value_or(""))) ||
         (site && site != "none" && !follows_link);
}

std::optional<std::string_view> web_page_objection(const http::Incoming& request) {
  const std::string_view host = request.find("host").value_or("");
  if (!is_private_host(host)) {
    return "While no user is defined, the Host header must be an IP address, a name with no dot, "
           "or a name under .localhost, .localdomain, .local, .internal or .svc.";
  }
  if (is_from_another_origin(request)) {
    return "While no user is defined, requests from other sites' web pages are refused.";
  }
  return std::nullopt;
}

bool is_from_browser(const http::Incoming& request) {
  return request.find("origin") || request.find("sec-fetch-site") ||
         request.find("user-agent").value_or("").starts_with("Mozilla/");
}

}  // namespace koine
