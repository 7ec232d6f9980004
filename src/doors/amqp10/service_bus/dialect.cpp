#include "doors/amqp10/service_bus/dialect.h"

#include "doors/amqp10/engine/client.h"
#include "doors/amqp10/engine/coordinator.h"
#include "doors/amqp10/service_bus/operations.h"
#include "doors/amqp10/service_bus/sender.h"

namespace koine::amqp10::service_bus {

bool Dialect::is_meant_by(const Attaching& attaching) const {
  const std::string_view address = attaching.address().value_or("");
  return has_asked_for_tokens_ || address == token_node || is_own_address(address);
}

Opened Dialect::open(const Attaching& attaching) {
  const std::string_view address = attaching.address().value_or("");
  if (address == token_node) {
    has_asked_for_tokens_ = true;
    return open_token_node(attaching, grants_);
  }
  if (!attaching.client.handle) return needs_login();
  HostHandle& handle = *attaching.client.handle;
  Pass pass(grants_, address);
  KOINE_TRY(pass.check(handle.wall_time()));
  const Item properties = Item::of(attaching.attach.properties);
  if (!properties.find("com.microsoft:transfer-destination-address").is_null()) {
    return refuse(condition::not_implemented, "sending by way of another entity is not supported");
  }
  auto entity = open_entity(handle, address);
  KOINE_TRY(entity);
  if (is_management(address))
    return open_management(attaching, std::move(*entity), std::move(pass), locks_);
  if (attaching.attach.is_receiver)
    return open_outlet(attaching, std::move(*entity), std::move(pass));
  return open_sender(attaching, std::move(*entity), std::move(pass));
}

Opened Dialect::open_outlet(const Attaching& attaching, Entity entity, Pass pass) {
  if (const Answer<std::size_t> group = entity.group_in(*attaching.client.handle).consumer_count();
      !group && group.error() == Error::GroupNotFound) {
    return refuse(condition::not_allowed, "{} is a topic: receive from one of its subscriptions",
                  in_quotes(entity.queue));
  }
  const std::optional<Item> session = session_filter_of(*attaching.source);
  if (!session) return open_receiver(attaching, std::move(entity), std::move(pass));
  auto receiver =
      std::make_unique<SessionReceiver>(attaching, std::move(entity), std::move(pass), locks_);
  KOINE_TRY(receiver->start(session->as_text()));
  return receiver;
}

}  // namespace koine::amqp10::service_bus
