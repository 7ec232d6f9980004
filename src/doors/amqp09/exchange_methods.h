#pragma once

#include "access/arguments.h"
#include "doors/amqp09/session.h"

namespace koine::amqp09 {

Verdict handle(ChannelContext& channel, const ExchangeDeclare& method);
Verdict handle(ChannelContext& channel, const ExchangeDelete& method);
Verdict handle(ChannelContext& channel, const ExchangeBind& method);
Verdict handle(ChannelContext& channel, const ExchangeUnbind& method);

[[nodiscard]] Refusal default_exchange_refusal();
[[nodiscard]] Refusal invalid_binding_refusal(const ChannelContext& channel,
                                              const BindingSpec& binding);

}  // namespace koine::amqp09
