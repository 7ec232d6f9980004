#pragma once

#include <memory>
#include <string>

#include "tools/shell/settings.h"
#include "wire/bmq/control.h"
#include "wire/bmq/uri.h"

namespace koine::shell {

/// One open of a queue.
struct Queue {
  enum class Phase : std::uint8_t { Opening, Open, Closing, Closed };

  bmq::Uri uri;
  QueueFlags flags;
  Reading reading;
  /// Counts the opens of this process.
  std::uint32_t number = 0;
  Phase phase = Phase::Opening;
  /// Shared by the opens of one canonical URI.
  std::uint32_t id = 0;
  /// The broker wants no confirms.
  bool is_broadcast = false;

  /// As `[ uri = bmq://koine/orders correlationId = [ autoValue = 1 ] ]`.
  [[nodiscard]] std::string label() const;
  [[nodiscard]] std::uint32_t sub_id() const { return uri.app_id.empty() ? 0 : number; }
  [[nodiscard]] bmq::HandleParameters handle() const;
  /// With no subscriptions, it stops deliveries.
  [[nodiscard]] bmq::ConfigureStream configuration(
      std::vector<bmq::StreamSubscription> subscriptions) const;
};

using QueuePointer = std::shared_ptr<Queue>;

/// With what they inherit filled in, and no ids yet.
[[nodiscard]] std::vector<bmq::StreamSubscription> subscriptions_of(const Reading& reading);

}  // namespace koine::shell
