#include "sdk/transport/url.h"

#include <arpa/inet.h>
#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include <algorithm>

#include "base/percent.h"
#include "base/text.h"
#include "envelope/codec.h"

namespace koine::sdk {
namespace {

constexpr std::int64_t timeout_seconds_max = 3600;

std::string lowered(std::string_view text) {
  return boost::algorithm::to_lower_copy(std::string(text), std::locale::classic());
}

void read_scheme(std::string_view text, Url& url) {
  url.scheme = lowered(text);
  if (url.scheme.ends_with("+ssl") || url.scheme.ends_with("+tls")) {
    url.scheme.resize(url.scheme.size() - 4);
    url.tls = true;
  } else if (url.scheme == "amqps" || url.scheme == "rediss") {
    url.scheme.pop_back();
    url.tls = true;
  }
}

Outcome<void> read_hosts(std::string_view text, Url& url) {
  do {
    const std::string_view host = take_until(text, ',');
    const bool has_port = host.find(':') != std::string_view::npos && !host.ends_with(']');
    std::optional<Endpoint> endpoint =
        host.empty() ? Endpoint()
                     : parse_endpoint(has_port ? std::string(host) : fmt::format("{}:1", host));
    if (!endpoint) {
      return refused(
          "the URL's host or port is malformed; in a password, write / as %2F, ? as %3F and # as "
          "%23");
    }
    if (!has_port) endpoint->port = 0;
    url.hosts.push_back(std::move(*endpoint));
  } while (!text.empty());
  return {};
}

Outcome<void> read_options(std::string_view query, Url& url) {
  while (!query.empty()) {
    std::string_view value = take_until(query, '&');
    const std::string_view name = take_until(value, '=');
    if (name.find('@') != std::string_view::npos)
      return refused("the URL has an @ in its options; in a password, write ? as %3F");
    // A plus stays one: tokens and keys are full of them.
    if (!name.empty()) url.options[percent_decoded(name)] = percent_decoded(value);
  }
  if (url.options.contains("tls")) {
    const Outcome<bool> tls = url.flag("tls");
    KOINE_TRY(tls);
    if (url.tls == true && !*tls)
      return refused("the URL's scheme asks for TLS, but its option `tls` is off");
    url.tls = *tls;
  }
  const auto timeout = url.number("timeout", timeout_seconds_max);
  KOINE_TRY(timeout);
  if (*timeout == 0) return refused("the URL's option `timeout` must be at least 1");
  if (*timeout) url.timeout = std::chrono::seconds(**timeout);
  url.authority_file = url.text("cacert");
  url.certificate_file = url.text("cert");
  url.key_file = url.text("key", url.certificate_file);
  if (!url.authority_file.empty() || !url.certificate_file.empty()) {
    if (url.tls == false)
      return refused("the URL names a certificate, but its option `tls` is off");
    url.tls = true;
  }
  for (const char* name : {"tls", "timeout", "cacert", "cert", "key"}) url.options.erase(name);
  return {};
}

Outcome<Url> parse_plain_url(std::string_view text) {
  const std::size_t scheme_end = text.find("://");
  const std::string_view scheme = text.substr(0, scheme_end);
  if (scheme_end == std::string_view::npos ||
      scheme.find_first_of(":@/=") != std::string_view::npos) {
    return refused("a broker's URL starts with a scheme, as in redis://localhost:6379");
  }
  Url url;
  read_scheme(scheme, url);
  std::string_view query = text.substr(scheme_end + 3);
  std::string_view path = take_until(query, '?');
  std::string_view authority = take_until(path, '/');
  if (const std::size_t at = authority.rfind('@'); at != std::string_view::npos) {
    std::string_view login = authority.substr(0, at);
    const bool has_password = login.find(':') != std::string_view::npos;
    url.user = percent_decoded(take_until(login, ':'));
    if (has_password) url.password = percent_decoded(login);
    authority.remove_prefix(at + 1);
  } else if (path.find('@') != std::string_view::npos &&
             authority.find(':') != std::string_view::npos) {
    return refused("the URL has an @ in its path; in a password, write / as %2F");
  }
  KOINE_TRY(read_hosts(authority, url));
  url.path = percent_decoded(path);
  KOINE_TRY(read_options(query, url));
  return url;
}

Outcome<Url> parse_connection_string(std::string_view text) {
  std::map<std::string, std::string_view> parts;
  while (!text.empty()) {
    std::string_view value = take_until(text, ';');
    const std::string_view name = take_until(value, '=');
    parts[lowered(envelope::trimmed(name))] = envelope::trimmed(value);
  }
  Outcome<Url> url = parse_plain_url(parts["endpoint"]);
  KOINE_TRY(url);
  if (parts.contains("sharedaccesskeyname")) url->user = parts["sharedaccesskeyname"];
  if (parts.contains("sharedaccesskey")) url->password = parts["sharedaccesskey"];
  if (parts.contains("sharedaccesssignature"))
    url->options["token"] = parts["sharedaccesssignature"];
  if (!url->tls) url->tls = lowered(parts["usedevelopmentemulator"]) != "true";
  return url;
}

}  // namespace

std::vector<Endpoint> Url::endpoints(std::uint16_t default_port) const {
  std::vector<Endpoint> filled = hosts;
  for (Endpoint& endpoint : filled) {
    if (endpoint.host.empty()) endpoint.host = "localhost";
    if (endpoint.port == 0) endpoint.port = default_port;
  }
  return filled;
}

Outcome<void> Url::allow_options(std::initializer_list<std::string_view> names) const {
  for (const auto& [name, value] : options) {
    if (std::ranges::find(names, name) != names.end()) continue;
    return refused("{}:// has no option {}; it has {}{}tls, cacert, cert, key and timeout", scheme,
                   in_quotes(name), fmt::join(names, ", "), std::empty(names) ? "" : ", ");
  }
  return {};
}

std::string Url::text(std::string_view name, std::string_view otherwise) const {
  const auto found = options.find(name);
  return found != options.end() && !found->second.empty() ? found->second : std::string(otherwise);
}

Outcome<bool> Url::flag(std::string_view name, bool otherwise) const {
  const std::string value = lowered(text(name));
  if (value.empty()) return otherwise;
  if (value == "1" || value == "true" || value == "yes" || value == "on") return true;
  if (value == "0" || value == "false" || value == "no" || value == "off") return false;
  return refused("the URL's option `{}` must be 1 or 0, not {}", name, in_quotes(value));
}

Outcome<std::optional<std::int64_t>> Url::number(std::string_view name, std::int64_t max) const {
  const std::string value = text(name);
  const std::optional<std::int64_t> parsed = parse_integer<std::int64_t>(value);
  if (value.empty() || (parsed && *parsed >= 0 && *parsed <= max)) return parsed;
  return refused("the URL's option `{}` must be a whole number up to {}, not {}", name, max,
                 in_quotes(value));
}

Outcome<Url> parse_url(std::string_view text) {
  text = envelope::trimmed(text);
  const bool is_connection_string =
      text.find('=') < text.find("://") && lowered(text).find("endpoint=") != std::string::npos;
  return is_connection_string ? parse_connection_string(text) : parse_plain_url(text);
}

bool is_loopback(std::string_view host) {
  in_addr address{};
  if (inet_pton(AF_INET, std::string(host).c_str(), &address) == 1)
    return ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;
  return host.empty() || host == "localhost" || host == "::1";
}

}  // namespace koine::sdk
