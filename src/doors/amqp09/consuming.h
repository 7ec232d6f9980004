#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "access/transaction.h"
#include "doors/amqp09/outgoing.h"
#include "doors/amqp09/session.h"

namespace koine::amqp09 {

/// The consuming half of a channel: its consumers, its prefetch and its unsettled deliveries.
class Consuming {
 public:
  Consuming(ChannelContext& context, std::optional<Transaction>& transaction);
  Consuming(const Consuming&) = delete;
  Consuming& operator=(const Consuming&) = delete;
  ~Consuming();

  Verdict on(const BasicQos& method);
  Verdict on(const BasicConsume& method);
  Verdict on(const BasicCancel& method);
  Verdict on(const BasicGet& method);
  Verdict on(const BasicAck& method);
  Verdict on(const BasicReject& method);
  Verdict on(const BasicNack& method);
  Verdict on(const BasicRecover& method);
  Verdict on(const BasicRecoverAsync& method);
  Verdict on(const BasicRecoverSync& method);
  Verdict on(const ChannelFlow& method);

  void undo_settlements(const std::vector<Ledger::Item>& items);
  Verdict on_wake();

 private:
  class Receiver;

  [[nodiscard]] bool has_window() const;
  [[nodiscard]] bool has_window_for(std::size_t body_size) const;
  Result<std::unique_ptr<Subscription>, Refusal> subscribe(const BasicConsume& method,
                                                           const std::string& tag, Sink& sink);
  Result<std::unique_ptr<Subscription>, Refusal> subscribe_to_replies(const BasicConsume& method,
                                                                      Sink& sink);
  /// What only some types of queue allow.
  [[nodiscard]] Verdict check_type(std::string_view queue, bool no_ack) const;
  /// Writes a delivery as `method`, whose own fields are filled in. False if it does not fit.
  template <typename Method>
  bool deliver(Method method, const Delivery& delivery, bool no_ack);
  Verdict settle(std::uint64_t tag, bool multiple, Settlement settlement);

  ChannelContext& context_;
  std::optional<Transaction>& transaction_;
  Ledger ledger_;
  /// By tag. Destroyed before the ledger, so that what it requeues cannot come back here.
  std::map<std::string, std::unique_ptr<Receiver>, std::less<>> consumers_;
  std::uint64_t last_tag_ = 0;
  /// For each consumer that starts from now on, and for the whole channel. 0 is no limit.
  std::uint16_t consumer_prefetch_ = 0;
  std::uint16_t channel_prefetch_ = 0;
  std::uint32_t channel_prefetch_bytes_ = 0;
  bool flowing_ = true;
  ContentMaker contents_;
  /// Found during a delivery, when the channel cannot be closed.
  std::optional<Refusal> refusal_;
};

}  // namespace koine::amqp09
