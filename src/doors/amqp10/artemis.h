#pragma once

#include "doors/amqp10/engine/arrival.h"
#include "doors/amqp10/engine/composer.h"

// Plain addresses, as Artemis and JMS clients use them.
namespace koine::amqp10::artemis {

Opened open_sender(const Attaching& attaching);
Opened open_receiver(const Attaching& attaching);
Intake relay(HostHandle& handle, std::string_view to, Arrival& arrival, Transaction* transaction);

/// Shows a queue's ready messages, and takes none. It has not answered.
Opened open_browser(const Attaching& attaching, std::string queue, Filter filter);

class ArtemisDresser final : public Dresser {
 public:
  [[nodiscard]] Style style() const override { return Style::Artemis; }
  /// Tells where a dead letter came from.
  void annotate(const Delivery& delivery, Writer& writer) const override;
};

}  // namespace koine::amqp10::artemis
