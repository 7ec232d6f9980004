#pragma once

#include "doors/pulsar/consumer.h"

namespace koine::pulsar {

/// A consumer of the binary protocol.
class FramedConsumer final : public Consumer {
 public:
  FramedConsumer(Client& client, Topic topic, Wish wish, std::uint64_t id)
      : Consumer(client, std::move(topic), std::move(wish)), id_(id) {}

  [[nodiscard]] std::int64_t permits() const override { return permits_; }
  void grant(std::uint32_t count);
  /// Tells the client if its state has changed.
  void tell();

  /// The client drops the messages that were sent under an earlier one.
  std::optional<std::uint64_t> epoch;

 private:
  void send(const Delivery& delivery) override;
  void send_in_chunks(const Deliver& command, ByteView body, Metadata& metadata);

  const std::uint64_t id_;
  std::int64_t permits_ = 0;
  std::optional<State> told_;
};

}  // namespace koine::pulsar
