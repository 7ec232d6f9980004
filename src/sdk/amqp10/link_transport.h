#pragma once

#include <list>

#include "sdk/amqp10/receiver.h"
#include "sdk/amqp10/sender.h"
#include "sdk/transport/transport.h"
#include "wire/amqp10/message_codec.h"

namespace koine::sdk::proton {

inline constexpr std::uint16_t plain_port = 5672;
inline constexpr std::uint16_t tls_port = 5671;

/// What the dialects of AMQP 1.0 share: a link to each queue that is sent to, and one from the
/// queue that is received from.
class LinkTransport : public Transport {
 public:
  LinkTransport(std::unique_ptr<Client> client, amqp10::Style style)
      : client_(std::move(client)), style_(style) {}
  ~LinkTransport() override;

  Outcome<void> send_checked(std::string_view queue, std::span<const Parcel> parcels) override;
  Outcome<std::optional<Delivery>> receive(std::string_view queue, Millis wait,
                                           std::size_t window) override;
  Outcome<void> stop_receiving() override;
  Outcome<void> acknowledge(std::span<const Delivery> deliveries) override;
  Outcome<void> keep_alive() override { return client_->poll(); }

 protected:
  [[nodiscard]] virtual Node node_of(std::string_view queue) const = 0;
  /// Adds what only this dialect says of a parcel.
  virtual void dress(Message& message, const Parcel& parcel) const = 0;

  Outcome<void> settle(std::span<const Delivery> deliveries, const Verdict& verdict);

 private:
  /// Puts its sender first.
  Outcome<void> choose_sender(std::string_view queue);
  Outcome<void> send_on(Sender& sender, std::span<const Parcel> parcels) const;

  std::unique_ptr<Client> client_;
  amqp10::Style style_;
  /// The most recently used comes first.
  std::list<Sender> senders_;
  std::optional<Receiver> receiver_;
};

}  // namespace koine::sdk::proton
