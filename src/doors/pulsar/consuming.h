#pragma once

#include "doors/pulsar/framed_consumer.h"

namespace koine::pulsar {

/// The consumers of one connection of the binary protocol.
class Consuming {
 public:
  static constexpr std::size_t consumers_max = 64 * kibibyte;

  explicit Consuming(Client& client) : client_(client) {}

  Handled<> serve(const Subscribe& command);
  Handled<> serve(const Unsubscribe& command);
  Handled<> serve(const CloseConsumer& command);
  Handled<> serve(const Seek& command);
  Handled<> serve(const AskLastId& command);
  Handled<> serve(const AskConsumerStats& command);
  // These never fail: a consumer may have been closed while they were on their way.
  void serve(const Flow& command);
  void serve(const Ack& command);
  void serve(const Redeliver& command);
  /// Tells the client what other connections have done to its consumers.
  void follow_changes();

 private:
  [[nodiscard]] Handled<FramedConsumer*> find(std::uint64_t id) const;
  Handled<> acknowledge(const Ack& command);

  Client& client_;
  std::map<std::uint64_t, std::unique_ptr<FramedConsumer>> consumers_;
};

}  // namespace koine::pulsar
