#pragma once

#include "doors/amqp09/session.h"

namespace koine::amqp09 {

Verdict handle(ChannelContext& channel, const QueueDeclare& method);
Verdict handle(ChannelContext& channel, const QueueBind& method);
Verdict handle(ChannelContext& channel, const QueueUnbind& method);
Verdict handle(ChannelContext& channel, const QueuePurge& method);
Verdict handle(ChannelContext& channel, const QueueDelete& method);

}  // namespace koine::amqp09
