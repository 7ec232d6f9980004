#pragma once

#include <variant>

#include "doors/pulsar/topic.h"

namespace koine::pulsar {

/// Where a subscription is to go on from.
using Start = std::variant<MessageId, WallTime>;

inline const MessageId earliest_id{-1, -1};
inline const MessageId latest_id{INT64_MAX, INT64_MAX};

/// The first message from there on, in each of the topic's lanes. Requires: `log` is open to read.
Handled<std::vector<Place>> places_for(Client& client, const Topic& topic, LogHandle& log,
                                       const Start& start);

}  // namespace koine::pulsar
