#pragma once

#include "doors/amqp10/service_bus/session_receiver.h"

namespace koine::amqp10::service_bus {

/// Azure Service Bus, for one connection.
class Dialect {
 public:
  /// Every link is, once the client has asked for `$cbs`, as all of Azure's SDKs do first.
  [[nodiscard]] bool is_meant_by(const Attaching& attaching) const;
  Opened open(const Attaching& attaching);

 private:
  Opened open_outlet(const Attaching& attaching, Entity entity, Pass pass);

  bool has_asked_for_tokens_ = false;
  Grants grants_;
  SessionLocks locks_;
};

}  // namespace koine::amqp10::service_bus
