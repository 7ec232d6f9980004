#include "core/dead_letters.h"

#include <algorithm>

namespace koine {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t moves_per_turn = 2048;
constexpr std::size_t moves_per_lane = 256;
constexpr Duration retry_interval = 100ms;

}  // namespace

void DeadLetters::advance() {
  auto& lanes = context_.agenda.doomed;
  const std::uint64_t progress = context_.disk_progress();
  if (std::exchange(disk_progress_, progress) != progress)
    lanes.splice(lanes.end(), awaiting_disk_);
  if (!refused_.empty() && context_.now.instant >= retry_at_) lanes.splice(lanes.end(), refused_);
  for (std::size_t moves = 0; moves < moves_per_turn && !lanes.empty();) {
    // It stays listed meanwhile, because a move may doom another of its messages.
    Lane& lane = lanes.front();
    Outcome outcome = Outcome::Moved;
    for (std::size_t count = 0; count < moves_per_lane && outcome == Outcome::Moved;
         ++count, ++moves) {
      outcome = move_next(lane);
    }
    unlist<WithDoomed>(lane);
    if (outcome == Outcome::Moved) lanes.push_back(lane);
    if (outcome == Outcome::AwaitsDisk) awaiting_disk_.push_back(lane);
    if (outcome != Outcome::Refused) continue;
    if (refused_.empty()) retry_at_ = context_.now.instant + retry_interval;
    refused_.push_back(lane);
  }
}

Instant DeadLetters::deadline() const {
  const bool may_go_on = !awaiting_disk_.empty() && disk_progress_ != context_.disk_progress();
  if (may_go_on || !context_.agenda.doomed.empty()) return context_.now.instant;
  return refused_.empty() ? never : retry_at_;
}

DeadLetters::Outcome DeadLetters::move_next(Lane& lane) {
  auto& doomed = *lane.doomed;
  auto* offsets = std::ranges::find_if_not(doomed, &OffsetSet::empty);
  if (offsets == doomed.end()) return Outcome::Finished;
  const Queue& queue = *lane.group->queue;
  const Offset offset = offsets->first_run().first;
  const auto reason = static_cast<DeathReason>(offsets - doomed.begin());
  const std::string_view spare = Context::spare_dead_letter_queue(lane, offset, reason);
  // A policy that gave it an exchange may have gone since.
  if (queue.rules.dead_letter_exchange || !spare.empty()) {
    if (!queue.rules.dead_letter_exchange && !provide(spare)) return Outcome::Refused;
    if (context_.recorder.is_too_busy_to_copy(lane.partition->index.find(offset))) {
      return Outcome::AwaitsDisk;
    }
    const auto loaded = context_.loader.fetch(lane, offset, *offsets);
    if (!loaded)
      return loaded.error() == Loader::Absence::Gone ? Outcome::Moved : Outcome::AwaitsDisk;
    // The new death repeats the trail's keys, and names a queue, an exchange and a key.
    const std::size_t death_size = loaded->message.trail.size() + (4 * name_size_max) +
                                   (lane.amendment_of(offset) != nullptr ? amendment_size_max : 0);
    if (const Answer<void> room = context_.recorder.admit(loaded->entry.size + death_size); !room) {
      return room.error() == Error::Busy ? Outcome::AwaitsDisk : Outcome::Refused;
    }
    if (!forward(lane, offset, loaded->stored, reason)) return Outcome::Refused;
  }
  context_.recorder.record_settled(lane, Run::of(offset));
  return Outcome::Moved;
}

bool DeadLetters::provide(std::string_view queue) {
  return context_.state.find_queue(queue) != nullptr ||
         static_cast<bool>(topology_.create_queue(queue, {.implicit = true}, 0));
}

bool DeadLetters::forward(const Lane& lane, Offset offset, ByteView stored, DeathReason reason) {
  const Queue& source = *lane.group->queue;
  if (reason == DeathReason::DeliveryLimit && !source.is_retired &&
      context_.lacks_dead_letter_queue(source)) {
    return false;
  }
  copy_.append(stored);
  StoredMessage message = parse_stored(copy_.view()).value_or(StoredMessage{});
  Trail trail = decode_trail(message.trail);
  Death death{.queue = source.name,
              .reason = reason,
              .time = context_.now.wall,
              .exchange = std::string(message.raw.exchange),
              .keys = {std::string(message.raw.routing_key)},
              .time_to_live = std::exchange(message.time_to_live, std::nullopt)};
  const std::size_t hidden = std::min<std::size_t>(trail.hidden_key_count, trail.more_keys.size());
  death.keys.insert(death.keys.end(), trail.more_keys.begin(),
                    trail.more_keys.end() - static_cast<std::ptrdiff_t>(hidden));
  trail.add(std::move(death));
  if (const Amendment* amendment = lane.amendment_of(offset)) {
    const Table latest = decode_amended_headers(amendment->headers);
    overlay(trail.amended_headers, latest);
    if (encode_amended_headers(trail.amended_headers).size() > amendment_size_max) {
      trail.amended_headers = latest;
    }
  }
  const QueueRules& rules = source.rules;
  message.raw.exchange =
      rules.dead_letter_exchange ? *rules.dead_letter_exchange : std::string_view();
  if (!rules.dead_letter_exchange || rules.dead_letter_key) {
    message.raw.routing_key = rules.dead_letter_exchange
                                  ? *rules.dead_letter_key
                                  : Context::spare_dead_letter_queue(lane, offset, reason);
    trail.more_keys.clear();
    trail.hidden_key_count = 0;
  }
  const std::string encoded = encode_trail(trail);
  message.trail = encoded;
  const bool moved = publisher_.forward_dead_letter(message, trail);
  copy_.clear();
  copy_.trim(scratch_capacity_kept);
  return moved;
}

}  // namespace koine
