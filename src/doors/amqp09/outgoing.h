#pragma once

#include "access/host_handle.h"

namespace koine::amqp09 {

struct Content {
  ByteView head;
  ByteView body;
};

/// Shows messages from any door as this one's.
class ContentMaker {
 public:
  /// The publisher's own bytes, unless the message came by another door or the broker has headers
  /// to add. It lasts until the next call, and no longer than the delivery's views.
  [[nodiscard]] Content content_of(const Delivery& delivery, const HostHandle& host);

 private:
  ByteView own_head(const Delivery& delivery);
  Content converted(const Delivery& delivery, const HostHandle& host);

  Buffer head_;
  std::string body_;
};

}  // namespace koine::amqp09
