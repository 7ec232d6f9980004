#pragma once

#include <map>

#include "sdk/pulsar/link.h"

namespace koine::sdk {

/// By the address of their broker.
using PulsarLinks = std::map<std::string, std::unique_ptr<PulsarLink>>;

/// A plain topic, or one partition of a topic, and the link to the broker that serves it.
struct PulsarPartition {
  std::string topic;
  PulsarLink* link = nullptr;
};

/// 0 for a plain topic.
Outcome<std::uint32_t> count_partitions(PulsarLink& link, std::string_view topic);

/// Finds the brokers of topics. Its own connections last for one search, so none needs tending.
class PulsarLookup {
 public:
  /// Requires: `settings` outlives this.
  explicit PulsarLookup(const PulsarSettings& settings) : settings_(settings) {}

  /// Logs in at the URL's host, unless it has.
  Outcome<void> connect();

  /// The topic's partitions from number `first` on. It adds to `links` what they need.
  Outcome<std::vector<PulsarPartition>> find(const std::string& topic, PulsarLinks& links,
                                             std::uint32_t first = 0);

 private:
  Outcome<PulsarLink*> find_broker(std::string_view topic, PulsarLinks& links, PulsarLinks& detours,
                                   PulsarLink& service) const;
  Outcome<PulsarLink*> follow(const pulsar::LookupResult& result, PulsarLinks& links) const;

  const PulsarSettings& settings_;
  std::unique_ptr<PulsarLink> service_;
};

}  // namespace koine::sdk
