#include "sdk/sqs/settings.h"

#include "base/ambient.h"
#include "base/text.h"
#include "sdk/sqs/credentials.h"
#include "sdk/transport/parcel.h"
#include "wire/sqs/characters.h"

namespace koine::sdk {
namespace {

constexpr std::size_t region_size_max = 63;

std::string first_variable(const char* name, const char* other_name) {
  const std::string value = environment_variable(name);
  return value.empty() ? environment_variable(other_name) : value;
}

/// With a port, the URL's host is the endpoint. Without one it is the region.
bool names_endpoint(const Url& url) { return url.hosts.front().port != 0; }

Outcome<std::string> region_of(const Url& url) {
  std::string region = url.text("region", names_endpoint(url) ? "" : url.hosts.front().host);
  if (region.empty()) region = first_variable("AWS_REGION", "AWS_DEFAULT_REGION");
  if (region.empty() || (sqs::is_identifier(region, region_size_max) && region != "localhost"))
    return region;
  return refused("{} is no region; an endpoint needs its port, as in sqs://localhost:9324",
                 in_quotes(region));
}

Outcome<std::string> endpoint_of(const Url& url, std::string_view region) {
  std::string endpoint = url.text("endpoint");
  if (names_endpoint(url)) {
    if (!endpoint.empty()) return refused("the URL has both a port and the option `endpoint`");
    return fmt::format("http{}://{}", url.tls == true ? "s" : "", url.hosts.front().text());
  }
  if (endpoint.empty()) endpoint = first_variable("AWS_ENDPOINT_URL_SQS", "AWS_ENDPOINT_URL");
  if (!endpoint.empty()) return endpoint;
  if (region.empty()) {
    return refused(
        "sqs:// needs a region or an endpoint, as in sqs://eu-central-1 or sqs://localhost:9324");
  }
  return fmt::format("https://sqs.{}.amazonaws.com{}", region,
                     region.starts_with("cn-") ? ".cn" : "");
}

/// For a URL that names no region: the one in `sqs.REGION.amazonaws.com`, or else any.
std::string region_in(std::string_view host) {
  constexpr std::string_view service = "sqs.";
  if (!host.starts_with(service) || host.find(".amazonaws.") == std::string_view::npos)
    return "us-east-1";
  host.remove_prefix(service.size());
  return std::string(host.substr(0, host.find('.')));
}

Outcome<HttpSettings> http_settings_of(const Url& url) {
  const Outcome<std::string> region = region_of(url);
  KOINE_TRY(region);
  const Outcome<std::string> endpoint = endpoint_of(url, *region);
  KOINE_TRY(endpoint);
  const Outcome<Url> parsed = parse_url(*endpoint);
  if (!parsed || parsed->user || (parsed->scheme != "http" && parsed->scheme != "https"))
    return refused("an SQS endpoint is written as in http://localhost:9324, with no login");
  if (url.tls == true && parsed->scheme == "http")
    return refused("the URL asks for TLS, but its endpoint starts with http://");
  const std::string& host = parsed->hosts.front().host;

  Outcome<std::optional<AwsSigning>> keys = find_aws_keys(url);
  KOINE_TRY(keys);
  if (!*keys && !is_loopback(host)) {
    return refused(
        "there are no keys for {}: put them in the URL, in AWS_ACCESS_KEY_ID and "
        "AWS_SECRET_ACCESS_KEY, or in ~/.aws/credentials",
        host);
  }
  AwsSigning signing = keys->value_or(AwsSigning{.access_key = "any", .secret_key = "any"});
  signing.region = region->empty() ? region_in(host) : *region;
  signing.service = "sqs";
  return HttpSettings{.url = *endpoint,
                      .timeout = url.timeout,
                      .authority_file = url.authority_file,
                      .certificate_file = url.certificate_file,
                      .key_file = url.key_file,
                      .response_size_max = parcel_size_max,
                      .signing = std::move(signing)};
}

}  // namespace

Outcome<SqsSettings> read_sqs_settings(const Url& url) {
  KOINE_TRY(url.allow_options({"endpoint", "region", "prefix", "fifo", "group_id", "content_dedup",
                               "wait_time", "visibility_timeout"}));
  if (url.hosts.size() > 1 || !url.path.empty())
    return refused("an sqs:// URL has one region or host, and no path: a queue is named apart");
  const Outcome<bool> is_fifo = url.flag("fifo");
  KOINE_TRY(is_fifo);
  const Outcome<bool> has_content_dedup = url.flag("content_dedup");
  KOINE_TRY(has_content_dedup);
  const auto wait_time = url.number("wait_time", sqs_wait_max.count());
  KOINE_TRY(wait_time);
  const auto visibility_timeout = url.number("visibility_timeout", sqs_visibility_max.count());
  KOINE_TRY(visibility_timeout);
  Outcome<HttpSettings> http = http_settings_of(url);
  KOINE_TRY(http);
  std::string prefix = url.text("prefix");
  while (prefix.ends_with('/')) prefix.pop_back();
  return SqsSettings{.http = std::move(*http),
                     .prefix = std::move(prefix),
                     .is_fifo = *is_fifo,
                     .group_id = url.text("group_id"),
                     .has_content_dedup = *has_content_dedup,
                     .wait_time = std::chrono::seconds(wait_time->value_or(sqs_wait_max.count())),
                     .visibility_timeout = *visibility_timeout};
}

}  // namespace koine::sdk
