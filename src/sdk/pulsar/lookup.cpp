#include "sdk/pulsar/lookup.h"

#include "base/text.h"

namespace koine::sdk {
namespace {

constexpr int redirect_count_max = 20;
constexpr std::uint32_t partition_count_max = 10'000;

Endpoint service_endpoint(const Url& url) {
  constexpr std::uint16_t plain_port = 6650;
  constexpr std::uint16_t tls_port = 6651;
  return url.first_endpoint(url.tls == true ? tls_port : plain_port);
}

Fault refusal_in(const auto& reply, const PulsarLink& link) {
  return link.to_fault(reply.error.value_or(pulsar::ServerError::Unknown),
                       reply.message.value_or("the lookup failed"));
}

}  // namespace

Outcome<std::uint32_t> count_partitions(PulsarLink& link, std::string_view topic) {
  const auto reply = link.ask(pulsar::AskPartitions{topic}, pulsar::Partitions());
  KOINE_TRY(reply);
  if (reply->has_failed) return refusal_in(*reply, link);
  if (reply->count > partition_count_max)
    return refused("{} has more than {} partitions", in_quotes(topic), partition_count_max);
  return reply->count;
}

Outcome<void> PulsarLookup::connect() {
  if (service_ && service_->tend()) return {};
  auto link = PulsarLink::open(settings_, service_endpoint(settings_.url));
  KOINE_TRY(link);
  service_ = std::move(*link);
  return {};
}

Outcome<std::vector<PulsarPartition>> PulsarLookup::find(const std::string& topic,
                                                         PulsarLinks& links, std::uint32_t first) {
  KOINE_TRY(connect());
  const std::unique_ptr<PulsarLink> service = std::move(service_);
  const Outcome<std::uint32_t> count = count_partitions(*service, topic);
  KOINE_TRY(count);
  std::vector<PulsarPartition> partitions;
  if (*count == 0 && first == 0) partitions.push_back({topic});
  for (std::uint32_t number = first; number < *count; ++number)
    partitions.push_back({fmt::format("{}-partition-{}", topic, number)});
  PulsarLinks detours;
  for (PulsarPartition& partition : partitions) {
    const Outcome<PulsarLink*> link = find_broker(partition.topic, links, detours, *service);
    KOINE_TRY(link);
    partition.link = *link;
  }
  return partitions;
}

Outcome<PulsarLink*> PulsarLookup::find_broker(std::string_view topic, PulsarLinks& links,
                                               PulsarLinks& detours, PulsarLink& service) const {
  const pulsar::LookupResult if_absent{.response = pulsar::LookupResult::redirect,
                                       .is_authoritative = false,
                                       .is_behind_service_url = false};
  pulsar::Lookup lookup{topic};
  PulsarLink* asked = &service;
  for (int redirects = 0; redirects <= redirect_count_max; ++redirects) {
    const Outcome<pulsar::LookupResult> result = asked->ask(lookup, if_absent);
    KOINE_TRY(result);
    if (result->response == pulsar::LookupResult::connect) return follow(*result, links);
    if (result->response != pulsar::LookupResult::redirect) return refusal_in(*result, *asked);
    lookup.is_authoritative = result->is_authoritative;
    const Outcome<PulsarLink*> next = follow(*result, detours);
    KOINE_TRY(next);
    asked = *next;
  }
  return lost("the lookup of {} was redirected more than {} times", in_quotes(topic),
              redirect_count_max);
}

Outcome<PulsarLink*> PulsarLookup::follow(const pulsar::LookupResult& result,
                                          PulsarLinks& links) const {
  const bool has_tls = settings_.url.tls == true;
  std::string_view named = (has_tls ? result.tls_url : result.url).value_or("");
  // What lies behind a proxy is the proxy's affair.
  if (named.empty() && result.is_behind_service_url)
    named = (has_tls ? result.url : result.tls_url).value_or("");
  const std::size_t scheme_end = named.find("://");
  const std::string address(scheme_end == std::string_view::npos ? ""
                                                                 : named.substr(scheme_end + 3));
  const std::optional<Endpoint> broker = parse_endpoint(address);
  if (!broker) {
    return refused("the topic's broker has no usable address {} TLS: {}",
                   has_tls ? "with" : "without", in_quotes(named));
  }
  if (const auto known = links.find(address); known != links.end()) return known->second.get();
  auto link = result.is_behind_service_url
                  ? PulsarLink::open(settings_, service_endpoint(settings_.url), address)
                  : PulsarLink::open(settings_, *broker);
  KOINE_TRY(link);
  return links.emplace(address, std::move(*link)).first->second.get();
}

}  // namespace koine::sdk
