#pragma once

#include <optional>

#include "access/transaction.h"
#include "doors/amqp09/incoming_head.h"
#include "doors/amqp09/session.h"

namespace koine::amqp09 {

/// The publishing half of a channel: joins a message's frames, hands it on, and confirms it.
class Publishing final : private Pausable {
 public:
  Publishing(ChannelContext& context, std::optional<Transaction>& transaction)
      : context_(context), transaction_(transaction) {}
  Publishing(const Publishing&) = delete;
  Publishing& operator=(const Publishing&) = delete;
  ~Publishing() override { drop_body(); }

  Verdict on(const BasicPublish& method);
  [[nodiscard]] bool expects_content() const { return expected_ != FrameType::Method; }
  Verdict on_content(const Frame& frame);

  /// Requires: there is a transaction.
  Verdict commit();

  void start_confirming() { confirming_ = true; }
  [[nodiscard]] bool is_confirming() const { return confirming_; }
  /// Writes one confirm for all that has been published since the last.
  void flush_confirms();

 private:
  Verdict on_header(ByteView payload);
  Verdict on_body(ByteView payload);
  Verdict publish(ByteView body);
  /// Sends the message back if it did not go where its flags demand.
  void return_if_lost(const RawMessage& message, const PublishReceipt& receipt,
                      bool mandatory) const;
  void on_pause() override { context_.send(ChannelFlow{false}); }
  void on_resume() override { context_.send(ChannelFlow{true}); }
  void drop_body();

  ChannelContext& context_;
  std::optional<Transaction>& transaction_;

  // The message that is arriving.
  FrameType expected_ = FrameType::Method;
  Buffer exchange_;
  Buffer routing_key_;
  bool mandatory_ = false;
  bool immediate_ = false;
  IncomingHead head_;
  std::uint64_t body_size_ = 0;
  /// Used only for a body of several frames.
  Buffer body_;

  bool confirming_ = false;
  std::uint64_t published_ = 0;
  std::uint64_t confirmed_ = 0;
};

}  // namespace koine::amqp09
