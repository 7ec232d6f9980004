#pragma once

#include "sdk/transport/url.h"
#include "wire/pulsar/commands.h"

namespace koine::sdk {

/// What a `pulsar://` URL says.
struct PulsarSettings {
  static Outcome<PulsarSettings> read(const Url& url);

  /// The full name of a queue's topic.
  [[nodiscard]] Outcome<std::string> topic_of(std::string_view queue) const;

  /// Only such a subscription keeps a delay, counts redeliveries and redelivers single messages.
  [[nodiscard]] bool is_shared() const {
    return type == pulsar::SubscriptionType::Shared || type == pulsar::SubscriptionType::KeyShared;
  }

  Url url;
  std::string name_space;
  std::string subscription;
  pulsar::SubscriptionType type = pulsar::SubscriptionType::Shared;
  bool retries_by_nack = false;
  /// Every send creates the subscription if it is missing, as a dead letter's does.
  bool ensures_subscription = false;
  std::string auth_method;
  std::string auth_data;
};

}  // namespace koine::sdk
