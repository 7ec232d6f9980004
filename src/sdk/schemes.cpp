#include "sdk/schemes.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "sdk/amqp/open.h"
#include "sdk/amqp10/open.h"
#include "sdk/kafka/open.h"
#include "sdk/memory/open.h"
#include "sdk/pulsar/open.h"
#include "sdk/redis/open.h"
#include "sdk/sqs/open.h"
#include "sdk/stomp/open.h"

namespace koine::sdk {
namespace {

struct Scheme {
  std::string_view name;
  /// Null if the build leaves it out.
  OpenTransport* open;
  std::string_view build_option;
  /// Its client library is given all the hosts at once.
  bool picks_a_host = false;
};

#define KOINE_SCHEME(name, open, option, ...) \
  Scheme { name, (option) != 0 ? (open) : nullptr, #option, __VA_ARGS__ }

constexpr std::array schemes{
    Scheme{"memory", open_memory, {}},
    KOINE_SCHEME("redis", open_redis, KOINE_SDK_REDIS),
    KOINE_SCHEME("amqp", open_amqp, KOINE_SDK_AMQP),
    KOINE_SCHEME("sqs", open_sqs, KOINE_SDK_SQS),
    KOINE_SCHEME("sb", open_service_bus, KOINE_SDK_AMQP10),
    KOINE_SCHEME("artemis", open_artemis, KOINE_SDK_AMQP10),
    KOINE_SCHEME("pulsar", open_pulsar, KOINE_SDK_PULSAR),
    KOINE_SCHEME("kafka", open_kafka, KOINE_SDK_KAFKA, /*picks_a_host=*/true),
    KOINE_SCHEME("stomp", open_stomp, KOINE_SDK_STOMP),
};

const Scheme* find_scheme(std::string_view name) {
  const auto* const found = std::ranges::find(schemes, name, &Scheme::name);
  return found != schemes.end() ? found : nullptr;
}

/// Koine names its SQS door by a plain HTTP address.
void read_http_as_sqs(Url& url) {
  if (url.scheme != "http" && url.scheme != "https") return;
  if (url.scheme == "https") url.tls = true;
  url.hosts = url.endpoints(url.tls == true ? 443 : 80);
  url.scheme = "sqs";
}

}  // namespace

Outcome<Url> parse_broker_url(std::string_view text) {
  Outcome<Url> url = parse_url(text);
  KOINE_TRY(url);
  read_http_as_sqs(*url);
  const Scheme* scheme = find_scheme(url->scheme);
  if (scheme == nullptr) {
    std::string names;
    for (const Scheme& known : schemes) names += fmt::format(" {}://", known.name);
    return refused("there is no transport for {}; a URL starts with one of{}",
                   in_quotes(url->scheme), names);
  }
  if (scheme->open == nullptr) {
    return refused("this build has no {}:// transport; build it with -D{}=ON", scheme->name,
                   scheme->build_option);
  }
  return url;
}

Outcome<std::unique_ptr<Transport>> open_transport(Url& url) {
  const Scheme& scheme = *find_scheme(url.scheme);
  return scheme.picks_a_host ? scheme.open(url) : open_any_host(url, scheme.open);
}

}  // namespace koine::sdk
