#pragma once

#include "doors/amqp10/engine/client.h"

namespace koine::amqp10 {

/// The exchange by which a client proves who it is, before the connection opens.
class Sasl {
 public:
  enum class Step : std::uint8_t { Continue, Stall, Passed, Failed };

  explicit Sasl(Client& client) : client_(client), login_(client.link) {}

  void offer_mechanisms() const;
  [[nodiscard]] Step on_frame(const Item& performative);
  /// Nothing for an anonymous client, unless the broker has no users.
  [[nodiscard]] std::optional<Principal> principal() const;

 private:
  Step check_plain(ByteView response);
  Step conclude(bool has_passed) const;

  Client& client_;
  Login login_;
  bool has_challenged_ = false;
  std::optional<Principal> principal_;
};

}  // namespace koine::amqp10
