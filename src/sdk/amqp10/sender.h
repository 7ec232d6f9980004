#pragma once

#include <deque>

#include "sdk/amqp10/link.h"

namespace koine::sdk::proton {

/// Sends encoded messages without waiting for each. After a failure it is of no further use.
class Sender {
 public:
  explicit Sender(Link link) : link_(std::move(link)) {}

  [[nodiscard]] const Link& link() const { return link_; }

  /// The message is the two joined. Waits only for credit and for room.
  Outcome<void> offer(ByteView head, ByteView body);

  /// Succeeds once the broker has accepted all that were offered.
  Outcome<void> confirm() { return confirm_all_but(0); }

 private:
  Outcome<void> confirm_all_but(std::size_t count);
  Outcome<void> append(ByteView bytes);

  Link link_;
  std::deque<pn_delivery_t*> unconfirmed_;
  std::uint64_t last_tag_ = 0;
};

}  // namespace koine::sdk::proton
