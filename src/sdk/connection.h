#pragma once

#include <functional>

#include "sdk/transport/transport.h"

namespace koine::sdk {

inline constexpr Millis reconnect_for_usual = std::chrono::seconds(30);
inline constexpr Millis reconnect_for_ever = std::chrono::years(100);

/// A transport that is opened again when it has been lost. One thread at a time.
class Connection {
 public:
  /// The first attempt is the only one, because what has never worked is most likely mistyped.
  /// Later, a call fails once the broker has been away for `reconnect_for`.
  static Outcome<Connection> open(Url url, Millis reconnect_for);

  [[nodiscard]] const Traits& traits() const { return traits_; }
  [[nodiscard]] bool is_connected() const { return transport_ != nullptr; }

  /// Sends them all again after a lost connection, so some may arrive twice.
  Outcome<void> send(std::string_view queue, std::span<const Parcel> parcels);

  /// While the broker is away it gives nothing, as if the queue were empty.
  Outcome<std::optional<Delivery>> receive(std::string_view queue, Millis wait, std::size_t window);

  /// Calls `act` on a transport that can settle `delivery`. If there is none, the broker has taken
  /// it back.
  Outcome<void> settle(const Delivery& delivery,
                       const std::function<Outcome<void>(Transport&)>& act);
  Outcome<void> acknowledge(std::span<const Delivery> deliveries);
  Outcome<void> give_back(const Delivery& delivery);

  // A fault in these shows at the next call that needs the broker.
  void stop_receiving();
  void keep_alive();

 private:
  Connection(Url url, Millis reconnect_for, std::unique_ptr<Transport> transport);

  /// Opens a transport if there is none, and drops one that is lost.
  Outcome<void> attempt(const std::function<Outcome<void>(Transport&)>& act);
  /// Attempts until the outcome is not `Lost`, or `patience` has run out.
  Outcome<void> persist(Millis patience, const std::function<Outcome<void>(Transport&)>& act);
  [[nodiscard]] bool should_go_on(const Outcome<void>& outcome, Millis patience) const;
  void pause(Millis at_most);

  Url url_;
  Millis reconnect_for_;
  std::unique_ptr<Transport> transport_;
  Traits traits_;
  std::uint64_t generation_ = 0;
  std::optional<Instant> lost_since_;
  Millis pause_{};
};

}  // namespace koine::sdk
