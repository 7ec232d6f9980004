#pragma once

#include "sdk/transport/parcel.h"
#include "wire/amqp10/message_codec.h"

// Between parcels and encoded AMQP 1.0 messages.

namespace koine::sdk::proton {

/// The parcel's properties and body as both dialects send them, before each adds its own. The body
/// is borrowed.
[[nodiscard]] Message outgoing_message(const Parcel& parcel);

/// Takes any bytes. What is no message is poison, with all of it as the body.
[[nodiscard]] Delivery read_delivery(std::string encoded);

}  // namespace koine::sdk::proton
