#pragma once

#include "sdk/stomp/session.h"
#include "sdk/transport/parcel.h"

// Between a parcel and the headers and body of a frame.

namespace koine::sdk {

/// Finishes a SEND that has its destination. `user` is who has logged in.
void finish_stomp_send(stomp::FrameWriter& send, const Parcel& parcel, StompServer server,
                       const std::optional<std::string>& user);

[[nodiscard]] Parcel read_stomp_message(const stomp::Frame& message, StompServer server);

}  // namespace koine::sdk
