#include "tools/bench/url.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "tools/client/endpoint.h"
#include "wire/amqp09/field_table.h"

namespace koine::bench {
namespace {

constexpr std::size_t npos = std::string_view::npos;

Result<void> percent_decode(std::string_view text, std::string& decoded) {
  decoded.clear();
  for (std::size_t percent = text.find('%'); percent != npos; percent = text.find('%')) {
    const std::string_view digits = text.substr(percent + 1, 2);
    const char* const last = digits.data() + digits.size();
    std::uint8_t byte = 0;
    if (digits.size() != 2 || std::from_chars(digits.data(), last, byte, 16).ptr != last) {
      return Failure{"a % in the URL must be followed by two hex digits; write % itself as %25"};
    }
    decoded.append(text.substr(0, percent));
    decoded.push_back(static_cast<char>(byte));
    text.remove_prefix(percent + 3);
  }
  decoded.append(text);
  return {};
}

Result<void> parse_credentials(std::string_view text, Url& url) {
  if (url.protocol == Protocol::Bmq) return Failure{"BlazingMQ has no user or password"};
  url.has_credentials = true;
  const std::size_t colon = text.find(':');
  KOINE_TRY(percent_decode(text.substr(0, colon), url.user));
  return percent_decode(colon == npos ? "" : text.substr(colon + 1), url.password);
}

Result<void> parse_address(std::string_view text, Url& url) {
  const Result<Endpoint> endpoint = client::parse_endpoint(text, {url.host, url.port});
  if (!endpoint) return endpoint.error();
  url.port = endpoint->port;
  return percent_decode(endpoint->host, url.host);
}

Result<void> parse_virtual_host(std::string_view text, Url& url) {
  const ProtocolFacts& facts = facts_of(url.protocol);
  if (!facts.has_virtual_hosts && !text.empty()) {
    return Failure{fmt::format("a URL for {} has no path; name a queue with --queue", facts.name)};
  }
  if (text.find('/') != npos) return Failure{"write a / in the virtual host's name as %2F"};
  if (!text.empty()) KOINE_TRY(percent_decode(text, url.virtual_host));
  if (url.virtual_host.size() > amqp09::short_string_size_max) {
    return Failure{"the virtual host's name is longer than 255 bytes"};
  }
  return {};
}

}  // namespace

std::string Url::endpoint() const { return Endpoint{host, port}.text(); }

Result<Url> parse_url(std::string_view text) {
  const std::string_view scheme = text.substr(0, text.find(':'));
  if (scheme == "amqps" || scheme == "https" || scheme == "rediss" || scheme.ends_with("+ssl")) {
    return Failure{"TLS is not supported: use the URL of a plain listener"};
  }
  const auto* const facts = std::ranges::find_if(
      protocols, [text](const ProtocolFacts& each) { return text.starts_with(each.scheme); });
  if (facts == protocols.end()) {
    return Failure{
        "the URL must start with amqp://, amqp10://, stomp://, redis://, kafka://, pulsar:// or "
        "bmq://, or for SQS with http://"};
  }
  Url url{.protocol = facts->protocol, .port = facts->port};
  text.remove_prefix(facts->scheme.size());
  if (text.find_first_of("?#") != npos) {
    return Failure{"the URL takes no parameters; write ? as %3F and # as %23"};
  }

  if (const std::size_t slash = text.find('/'); slash != npos) {
    KOINE_TRY(parse_virtual_host(text.substr(slash + 1), url));
    text = text.substr(0, slash);
  }
  if (const std::size_t at = text.rfind('@'); at != npos) {
    KOINE_TRY(parse_credentials(text.substr(0, at), url));
    text.remove_prefix(at + 1);
  }
  KOINE_TRY(parse_address(text, url));
  return url;
}

}  // namespace koine::bench
