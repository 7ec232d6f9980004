#pragma once

#include "doors/pulsar/topic.h"

namespace koine::pulsar {

/// As the WebSocket API shows it.
[[nodiscard]] std::string text_of(MessageId id);
[[nodiscard]] std::optional<MessageId> parse_message_id(std::string_view text);

}  // namespace koine::pulsar
