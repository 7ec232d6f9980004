#pragma once

#include <optional>
#include <string>
#include <vector>

#include "access/transaction.h"
#include "doors/amqp09/session.h"
#include "wire/amqp09/properties.h"

namespace koine::amqp09 {

/// The publishing half of a channel: joins a message's frames, hands it on, and confirms it.
class Publishing {
 public:
  Publishing(ChannelContext& context, std::optional<Transaction>& transaction)
      : context_(context), transaction_(transaction) {}
  Publishing(const Publishing&) = delete;
  Publishing& operator=(const Publishing&) = delete;
  ~Publishing() { drop_body(); }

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
  [[nodiscard]] Verdict check(const Properties& properties) const;
  /// Reads the `CC` and `BCC` headers, and takes `BCC` out of the head.
  Verdict read_copies(Properties properties);
  Verdict publish(ByteView body);
  void send_back(const RawMessage& message, ReplyCode code) const;
  void drop_body();

  ChannelContext& context_;
  std::optional<Transaction>& transaction_;

  // The message that is arriving.
  FrameType expected_ = FrameType::Method;
  Buffer exchange_;
  Buffer routing_key_;
  bool mandatory_ = false;
  Buffer head_;
  std::vector<std::string> more_keys_;
  std::uint64_t body_size_ = 0;
  /// Used only for a body of several frames.
  Buffer body_;

  bool confirming_ = false;
  std::uint64_t published_ = 0;
  std::uint64_t confirmed_ = 0;
};

}  // namespace koine::amqp09
