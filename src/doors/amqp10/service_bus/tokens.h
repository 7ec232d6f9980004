#pragma once

#include <map>

#include "doors/amqp10/engine/endpoint.h"

namespace koine::amqp10::service_bus {

inline constexpr std::string_view token_node = "$cbs";

/// What the shared access signatures of one connection cover, and until when. They limit only a
/// connection that has proved its user by no other means.
class Grants {
 public:
  /// Lets the client in, if this is its first.
  Handled put(Client& client, std::string_view token);
  /// Refuses if no token covers the address now.
  [[nodiscard]] Result<WallTime, Refusal> valid_until(std::string_view address, WallTime now) const;

 private:
  static constexpr std::size_t count_max = 16'384;

  /// By path, in lower case.
  std::map<std::string, WallTime, std::less<>> expiries_;
  bool is_binding_ = false;
};

/// One link's right to go on.
class Pass {
 public:
  Pass(const Grants& grants, std::string_view address) : grants_(grants), address_(address) {}

  Handled check(WallTime now);
  /// When it must next be checked.
  [[nodiscard]] Instant expiry(const HostHandle& handle) const;

 private:
  const Grants& grants_;
  const std::string address_;
  WallTime valid_until_;
};

Opened open_token_node(const Attaching& attaching, Grants& grants);

}  // namespace koine::amqp10::service_bus
