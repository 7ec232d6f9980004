#pragma once

#include "access/transaction.h"
#include "doors/amqp10/engine/inlet.h"
#include "wire/amqp10/sections.h"

namespace koine::amqp10 {

Handled read_message(ByteView encoded, Incoming& message);

/// A message on its way into the host. Its views are borrowed from the shipment.
class Arrival {
 public:
  /// Checks its size and its `user-id`, and sets the options that every dialect reads alike.
  Handled read(const Client& client, ByteView encoded);

  /// Delays it until the time in that annotation, if it has one.
  Handled delay_until(std::string_view annotation, WallTime now);
  /// A queue drops it if it has taken one with the same `id` in the last `window`.
  void identify(ByteView id, Millis window, bool is_promised);

  /// `transaction` may be null. Inside one, the receipt says only that it was routed.
  Answer<PublishReceipt> send(HostHandle& handle, std::string_view queue,
                              Transaction* transaction) const;
  Answer<PublishReceipt> publish(HostHandle& handle, std::string_view exchange,
                                 std::string_view key, Transaction* transaction) const;

  Incoming message;
  PublishOptions options;

 private:
  [[nodiscard]] RawMessage raw(std::string_view exchange, std::string_view key) const;

  /// Only for a message with a footer.
  std::string joined_head_;
};

/// Accepts, releases a message that no queue was there for, or refuses.
Intake to_intake(const Answer<PublishReceipt>& receipt, std::string_view address);

/// Refuses a message format other than the standard one.
Handled require_plain_format(const Shipment& shipment);

}  // namespace koine::amqp10
