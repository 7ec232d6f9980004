#pragma once

#include "access/host_handle.h"

namespace koine::amqp09 {

/// The properties that a delivery leaves with: the publisher's own bytes, unless the message came
/// by another door or the broker has headers to add. The result may point into `scratch`.
[[nodiscard]] ByteView outgoing_head(const Delivery& delivery, const HostHandle& host,
                                     Buffer& scratch);

}  // namespace koine::amqp09
