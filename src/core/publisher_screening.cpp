#include <algorithm>

#include "base/log/log.h"
#include "core/dying.h"
#include "core/publisher.h"

namespace koine {

std::string_view Publisher::violation_of(Queue& queue, const RawMessage& message,
                                         const Party* party) {
  const SchemaRule* rule = queue.handling().schema.get();
  if (rule == nullptr || rule->dead_letters) return {};
  std::string violation = Screen::violation_of(queue, message);
  if (violation.empty()) return {};
  note_violation(queue, std::move(violation));
  note_refusal(queue, message, party, true);
  return violation_;
}

bool Publisher::has_violation(const RawMessage& message, std::span<const std::string> more_keys,
                              const Party* party) {
  const Answer<const Route*> route = router_.route(message, more_keys);
  return route && std::ranges::any_of((*route)->queues, [&](Queue* queue) {
           return !violation_of(*queue, message, party).empty();
         });
}

bool Publisher::pass_screen(Queue& queue, const Arrival& arrival,
                            std::optional<Screen::Digest>& identity) {
  const RawMessage& message = arrival.message.raw;
  if (!arrival.options.is_screened) {
    // Its new place is remembered, so that whoever holds it there can give it back.
    identity = screen_.identity_of(queue, message);
    return true;
  }
  PublishReceipt& receipt = arrival.receipt;

  if (const SchemaRule* rule = queue.handling().schema.get();
      rule != nullptr && (rule->dead_letters || !arrival.options.is_checked)) {
    if (std::string violation = Screen::violation_of(queue, message); !violation.empty()) {
      note_violation(queue, std::move(violation));
      // What was confirmed when it was delayed can no longer be refused.
      if ((rule->dead_letters || arrival.is_moved) && divert(queue, arrival)) return false;
      note_refusal(queue, message, arrival.party, true);
      receipt.refused = true;
      receipt.violation = violation_;
      return false;
    }
  }

  identity = screen_.identity_of(queue, message);
  if (!identity || !screen_.is_duplicate(queue, *identity, message, arrival.party)) return true;
  context_.count(queue, &Tally::duplicates);
  context_.history.note(
      queue.partitions.front(),
      {.happening = Happening::Duplicate, .party = arrival.party, .message = &message});
  // The first copy may not be durable yet.
  if (queue.is_kept()) receipt.barrier = context_.recorder.barrier();
  return false;
}

void Publisher::spare_if_given_back(const StoredMessage& message,
                                    const std::vector<Route::Stop>& stops, const Party* party) {
  if (party == nullptr || !context_.state.identities().has_any_by_policy()) return;
  const Trail trail = decode_trail(message.trail);
  for (const Route::Stop& stop : stops) {
    for (const Queue* queue : router_.reroute(message.raw, trail.more_keys, stop.exchange).queues)
      screen_.forget_if_given_back(*queue, message.raw, *party);
  }
}

void Publisher::note_violation(Queue& queue, std::string violation) {
  // A publisher that asks for no confirm hears nothing of it.
  if (context_.now.wall >= queue.last_violation_at + std::chrono::seconds(10)) {
    log::warning("queue '{}' was sent an invalid message: {}", queue.name, violation);
    queue.last_violation_at = context_.now.wall;
  }
  context_.count(queue, &Tally::invalid);
  queue.last_violation = violation;
  violation_ = std::move(violation);
}

// It goes by way of the delay queue, which waits for room in a full dead-letter queue.
bool Publisher::divert(Queue& queue, const Arrival& arrival) {
  const std::string& spare = queue.handling().spare_queue;
  if (!topology_.provide_dead_letter_queue(queue, spare)) return false;
  StoredMessage message = arrival.message;
  Trail trail = decode_trail(message.trail);
  trail.amended_headers = {{std::string(violation_header), {violation_}}};
  address_dead_letter(message, trail, queue, DeathReason::Invalid, spare, context_.now.wall);
  // The router cannot be asked, for its route is being walked.
  const bool has_address = message.raw.exchange.empty()
                               ? context_.state.find_queue(message.raw.routing_key) != nullptr
                               : context_.state.find_exchange(message.raw.exchange) != nullptr;
  if (!has_address) return false;
  const std::string encoded = encode_trail(trail);
  message.trail = encoded;
  context_.count(queue, &Tally::dead_lettered);
  context_.history.note(queue.partitions.front(),
                        {.happening = Happening::DeadLettered,
                         .value = static_cast<std::uint64_t>(DeathReason::Invalid),
                         .party = arrival.party,
                         .message = &message.raw});
  delay(message, std::array{Route::Stop{}});
  arrival.receipt.barrier = context_.recorder.barrier();
  return true;
}

void Publisher::note_refusal(Queue& queue, const RawMessage& message, const Party* party,
                             bool is_invalid) const {
  context_.count(queue, &Tally::refused);
  context_.history.note(queue.partitions.front(), {.happening = Happening::Refused,
                                                   .value = is_invalid ? 1U : 0U,
                                                   .party = party,
                                                   .message = &message});
}

}  // namespace koine
