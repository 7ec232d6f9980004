#pragma once

#include <optional>
#include <string>

#include "access/host_handle.h"
#include "wire/stomp/version.h"

namespace koine::stomp {

/// Which delivery of which feed an id names. Both count from 1.
struct DeliveryId {
  std::uint64_t feed = 0;
  std::uint64_t number = 0;
};

/// Writes the frames that an established connection gets.
class Outlet {
 public:
  /// What a MESSAGE says about the subscription that it is for.
  struct Recipient {
    std::optional<std::string> id;
    std::string destination;
    bool acknowledges = false;
  };

  Outlet(Link& link, HostHandle& handle, Version version);

  [[nodiscard]] Version version() const { return version_; }
  [[nodiscard]] const std::string& session_id() const { return session_id_; }

  void send_message(const Recipient& recipient, DeliveryId id, const Delivery& delivery);
  /// Reads a `message-id` or `ack` header that this connection was sent.
  [[nodiscard]] std::optional<DeliveryId> parse_id(std::string_view text) const;

  /// It leaves once all that the client has asked for so far is durable.
  void send_receipt(std::string_view id);

 private:
  std::string_view format_id(DeliveryId id);

  Link& link_;
  HostHandle& handle_;
  const Version version_;
  const std::string session_id_;
  // Kept for their memory.
  std::string id_text_;
  std::string destination_text_;
};

}  // namespace koine::stomp
