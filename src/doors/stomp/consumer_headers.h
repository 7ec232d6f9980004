#pragma once

#include "doors/stomp/feeds.h"

namespace koine::stomp {

/// Reads how a SUBSCRIBE wants its messages: the ack mode, the credit, the priority and the
/// place in a stream.
Handled read_consumer_headers(const Frame& frame, FeedSpec& spec);

}  // namespace koine::stomp
