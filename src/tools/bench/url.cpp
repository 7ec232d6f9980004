#include "tools/bench/url.h"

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
  if (url.is_sqs && !text.empty())
    return Failure{"an SQS URL has no path; name a queue with --queue"};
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
  if (text.starts_with("amqps://") || text.starts_with("https://")) {
    return Failure{"TLS is not supported: use an amqp:// or http:// URL"};
  }
  Url url{.is_sqs = text.starts_with("http://"), .is_amqp10 = text.starts_with("amqp10://")};
  if (!url.is_sqs && !url.is_amqp10 && !text.starts_with("amqp://")) {
    return Failure{"the URL must start with amqp:// or amqp10://, or for SQS with http://"};
  }
  if (url.is_sqs) url.port = 9324;
  text.remove_prefix(text.find("//") + 2);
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
