#pragma once

#include <span>

#include "sdk/kafka/record.h"
#include "sdk/transport/fault.h"

// Kafka delays nothing, so a record waits in a *tier*: a topic whose records all wait equally long.

namespace koine::sdk {

/// `tier` counts from 0, and the topic's name from 1.
[[nodiscard]] std::string tier_topic(std::string_view queue, std::size_t tier);

/// The parcel as a record of `queue`, or of the shortest tier that covers its delay.
[[nodiscard]] Outcome<KafkaRecord> place_by_delay(std::string_view queue, const Parcel& parcel,
                                                  std::span<const Millis> tiers);

/// The attempts that a delivered parcel had behind it.
[[nodiscard]] std::int64_t attempts_of(const Parcel& parcel);

/// Sets the count in the header and, if it is a job, in the body.
void set_attempts(Parcel& parcel, std::int64_t attempts);

/// The parcel as a record of the tier that follows so many attempts. Requires: there is a tier.
[[nodiscard]] KafkaRecord place_by_attempts(std::string_view queue, const Parcel& parcel,
                                            std::int64_t attempts_before,
                                            std::span<const Millis> tiers);

/// A parcel from a tier of `queue`, as a record of the topic that it is bound for.
[[nodiscard]] KafkaRecord released(std::string_view queue, const Parcel& parcel);

}  // namespace koine::sdk
