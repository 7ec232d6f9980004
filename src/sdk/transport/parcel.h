#pragma once

#include <any>
#include <optional>
#include <string>

#include "envelope/binding.h"
#include "message/message.h"

namespace koine::sdk {

using envelope::Binding;
using envelope::Labels;

/// The most that the SDK takes from a broker as one message, or inflates one to.
inline constexpr std::size_t parcel_size_max = 128 * mebibyte;

inline constexpr Millis delay_max = std::chrono::years(10);

/// A message as a transport carries it. It need not be an envelope.
struct Parcel {
  std::string body;
  /// All but the body. Only what a producer set: nothing that a broker stamps on a delivery.
  Message properties;
  /// Kafka's or Pulsar's key, or a FIFO queue's group.
  std::optional<std::string> key;
  Millis delay{};
  /// Its id has been sent before, and a broker that drops duplicates must still take it.
  bool is_repeat = false;
};

struct Delivery {
  Parcel parcel;
  /// How often the broker says that it has delivered this before.
  std::int64_t redeliveries = 0;
  /// Why the transport itself holds the body to be poison, if it does.
  std::string poison;
  /// Whatever its transport needs to settle it.
  std::any receipt;
  /// Which of a `Connection`'s transports gave it.
  std::uint64_t generation = 0;
};

/// `body` with the binding's projection. `envelope` is what it decodes to, or null.
[[nodiscard]] Parcel make_parcel(std::string body, const Envelope* envelope, const Labels& labels,
                                 Binding binding);

/// The same, for a body that has not been decoded.
[[nodiscard]] Parcel make_parcel(std::string body, const Labels& labels, Binding binding);

}  // namespace koine::sdk
