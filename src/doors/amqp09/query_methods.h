#pragma once

#include "doors/amqp09/session.h"

// Qpid's questions about exchanges and bindings.
namespace koine::amqp09 {

Verdict handle(ChannelContext& channel, const ExchangeQuery& method);
Verdict handle(ChannelContext& channel, const ExchangeBound& method);
Verdict handle(ChannelContext& channel, const BindingQuery& method);

}  // namespace koine::amqp09
