#pragma once

#include <map>

#include "sdk/stomp/session.h"
#include "sdk/transport/parcel.h"

namespace koine::sdk {

/// Takes from one destination, on a connection of its own: an ERROR closes a connection, and a
/// send that is refused must not cost the deliveries that are held.
///
/// A subscription's prefetch is fixed, and what it holds is only sure to go back when its
/// connection ends. So the window grows by one more subscription, and shrinks by a new connection.
class StompReceiver {
 public:
  /// Requires: `url` outlives this.
  StompReceiver(const Url& url, Millis heartbeat) : url_(url), heartbeat_(heartbeat) {}
  StompReceiver(const StompReceiver&) = delete;
  StompReceiver& operator=(const StompReceiver&) = delete;
  ~StompReceiver();

  Outcome<std::optional<Delivery>> receive(std::string_view destination, Millis wait,
                                           std::size_t window);
  Outcome<void> stop();
  Outcome<void> acknowledge(std::span<const Delivery> deliveries);
  Outcome<void> give_back(const Delivery& delivery);
  Outcome<void> keep_alive();
  [[nodiscard]] bool holds(const Delivery& delivery) const;

 private:
  struct Held {
    std::string ack_id;
    std::size_t frame_size = 0;
  };

  /// What ends with a connection.
  struct Intake {
    std::unique_ptr<StompSession> session;
    /// By the number in a delivery's receipt.
    std::map<std::uint64_t, Held> held;
    std::size_t held_bytes = 0;
    /// Of all the subscriptions together. Artemis counts bytes, and the others messages.
    std::size_t prefetch_count = 0;
    std::size_t prefetch_bytes = 0;
    std::uint64_t subscription_count = 0;
    bool has_acknowledged = false;
    /// The connection is to end as soon as nothing is held.
    bool is_closing = false;
  };

  Outcome<void> follow(std::string_view destination, std::size_t window);
  void subscribe(std::string_view destination, std::size_t count, std::size_t bytes);
  void settle(std::string_view command, const Delivery& delivery);
  Outcome<void> flush();
  Outcome<void> close();
  [[nodiscard]] bool is_open() const { return intake_.session && !intake_.session->is_broken(); }

  const Url& url_;
  Millis heartbeat_;
  Intake intake_;
  std::uint64_t delivery_count_ = 0;
  /// The window does not grow before this many deliveries, so that one that keeps changing does
  /// not send the same messages back until they reach the broker's delivery limit.
  std::uint64_t grows_from_ = 0;
};

}  // namespace koine::sdk
