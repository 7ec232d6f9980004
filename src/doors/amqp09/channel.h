#pragma once

#include <optional>

#include "access/transaction.h"
#include "doors/amqp09/consuming.h"
#include "doors/amqp09/publishing.h"

namespace koine::amqp09 {

/// An open channel. Gives each frame to the part that handles its class. Destroying it cancels its
/// consumers and requeues what they hold.
class Channel {
 public:
  Channel(Session& session, std::uint16_t number) : context_{session, number} {}

  [[nodiscard]] std::uint16_t number() const { return context_.number; }

  Verdict on_frame(const Frame& frame);
  /// Does what a delivery could not. Any refusal closes the channel.
  Verdict on_wake() { return consuming_.on_wake(); }
  void flush_confirms() { publishing_.flush_confirms(); }

 private:
  Verdict on_method(ByteView payload);

  Verdict on(const AccessRequest& method);
  Verdict on(const ConfirmSelect& method);
  Verdict on(const TxSelect& method);
  Verdict on(const TxCommit& method);
  Verdict on(const TxRollback& method);

  ChannelContext context_;
  /// There from `tx.select` on.
  std::optional<Transaction> transaction_;
  Publishing publishing_{context_, transaction_};
  Consuming consuming_{context_, transaction_};
};

}  // namespace koine::amqp09
