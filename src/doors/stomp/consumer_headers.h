#pragma once

#include "doors/stomp/feeds.h"

namespace koine::stomp {

/// Reads how a SUBSCRIBE wants its messages: the ack mode, the credit and the priority.
Handled read_consumer_headers(const Frame& frame, FeedSpec& spec);

}  // namespace koine::stomp
