#pragma once

#include "doors/amqp09/session.h"

namespace koine::amqp09 {

Verdict handle(ChannelContext& channel, const ExchangeDeclare& method);
Verdict handle(ChannelContext& channel, const ExchangeDelete& method);
Verdict handle(ChannelContext& channel, const ExchangeBind& method);
Verdict handle(ChannelContext& channel, const ExchangeUnbind& method);

[[nodiscard]] Refusal default_exchange_refusal();
[[nodiscard]] Refusal invalid_binding_refusal(const ChannelContext& channel,
                                              const BindingSpec& binding);

/// Names with this prefix are the broker's to give.
inline constexpr std::string_view reserved_prefix = "amq.";

}  // namespace koine::amqp09
