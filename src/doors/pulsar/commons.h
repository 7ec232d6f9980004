#pragma once

#include "access/advertised.h"
#include "doors/pulsar/room.h"
#include "wire/pulsar/frame.h"
#include "wire/pulsar/unpacker.h"

namespace koine::pulsar {

/// What all Pulsar connections share, on both listeners.
struct Commons {
  Advertised advertised;
  /// Those of the binary listener, for a lookup over HTTP. 0 if it is off.
  std::uint16_t port = 0;
  std::uint16_t tls_port = 0;
  Rooms rooms;
  /// See `HttpDoor`.
  std::size_t strangers_size = 0;

  // Scratch space, for one message at a time.
  FrameWriter frames;
  Unpacker unpacker;
  Metadata metadata;
  std::string head;
};

}  // namespace koine::pulsar
