#pragma once

#include "base/buffer.h"
#include "sdk/transport/parcel.h"

namespace koine::sdk::amqp {

/// The encoded properties of a message that `user` publishes.
[[nodiscard]] Buffer write_properties(const Parcel& parcel, std::string_view user);

/// A delivery with those properties, less what a broker has stamped on them, and no body yet.
[[nodiscard]] Delivery read_properties(ByteView encoded, bool is_redelivered);

}  // namespace koine::sdk::amqp
