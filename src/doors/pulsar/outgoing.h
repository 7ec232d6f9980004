#pragma once

#include <deque>

#include "access/host_handle.h"
#include "wire/pulsar/metadata.h"

namespace koine::pulsar {

/// A message from any door, as a consumer is to see it. It borrows from `delivery`.
class Outgoing {
 public:
  Outgoing(const HostHandle& handle, const Delivery& delivery);
  Outgoing(const Outgoing&) = delete;
  Outgoing& operator=(const Outgoing&) = delete;

  /// Whether its stored head is that metadata already.
  [[nodiscard]] static bool is_as_sent(const Delivery& delivery) {
    return delivery.message.format == Format::Pulsar && delivery.trail.empty() &&
           delivery.amended_headers.empty();
  }

  Metadata metadata;
  ByteView body;

 private:
  std::deque<std::string> texts_;
  std::string unwrapped_;
};

/// Its producer's, if that was a Pulsar client. Else when it arrived.
[[nodiscard]] std::int64_t publish_time_of(const Delivery& delivery);

}  // namespace koine::pulsar
