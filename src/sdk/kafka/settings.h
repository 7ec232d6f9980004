#pragma once

#include <string>
#include <utility>
#include <vector>

#include "sdk/transport/url.h"

namespace koine::sdk {

/// librdkafka's own settings, by name. A later one overrides an earlier one.
using KafkaProperties = std::vector<std::pair<std::string, std::string>>;

/// What a `kafka://` URL says.
struct KafkaSettings {
  /// As `host:port,host:port`.
  std::string brokers;
  Millis timeout{};
  std::string group;
  /// Rising. Empty if there are no retry topics.
  std::vector<Millis> tiers;
  bool reinjects = true;
  std::string reinject_group;
  /// For every client: where to connect, how to log in, and what the URL passes on.
  KafkaProperties properties;
};

[[nodiscard]] Outcome<KafkaSettings> read_kafka_settings(const Url& url);

}  // namespace koine::sdk
