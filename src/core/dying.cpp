#include "core/dying.h"

#include <algorithm>
#include <utility>

namespace koine {

void address_dead_letter(StoredMessage& message, Trail& trail, const Queue& source,
                         DeathReason reason, std::string_view spare_queue, WallTime now) {
  Death death{.queue = source.name,
              .reason = reason,
              .time = now,
              .exchange = std::string(message.raw.exchange),
              .keys = {std::string(message.raw.routing_key)},
              .time_to_live = std::exchange(message.time_to_live, std::nullopt)};
  const std::size_t hidden = std::min<std::size_t>(trail.hidden_key_count, trail.more_keys.size());
  death.keys.insert(death.keys.end(), trail.more_keys.begin(),
                    trail.more_keys.end() - static_cast<std::ptrdiff_t>(hidden));
  trail.add(std::move(death));

  const QueueRules& rules = source.rules;
  message.raw.exchange =
      rules.dead_letter_exchange ? *rules.dead_letter_exchange : std::string_view();
  if (rules.dead_letter_exchange && !rules.dead_letter_key) return;
  message.raw.routing_key =
      rules.dead_letter_key && rules.dead_letter_exchange ? *rules.dead_letter_key : spare_queue;
  trail.more_keys.clear();
  trail.hidden_key_count = 0;
}

}  // namespace koine
