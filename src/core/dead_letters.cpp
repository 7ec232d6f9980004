#include "core/dead_letters.h"

#include <algorithm>

#include "core/dying.h"

namespace koine {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t moves_per_turn = 2048;
constexpr std::size_t moves_per_lane = 256;
constexpr Duration retry_interval = 100ms;

}  // namespace

void DeadLetters::advance() {
  auto& lanes = context_.agenda.doomed;
  auto& refused = context_.agenda.refused;
  const std::uint64_t progress = context_.disk_progress();
  if (std::exchange(disk_progress_, progress) != progress)
    lanes.splice(lanes.end(), awaiting_disk_);
  if (!refused.empty() && context_.now.instant >= retry_at_) lanes.splice(lanes.end(), refused);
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
    if (refused.empty()) retry_at_ = context_.now.instant + retry_interval;
    refused.push_back(lane);
  }
}

Instant DeadLetters::deadline() const {
  const bool may_go_on = !awaiting_disk_.empty() && disk_progress_ != context_.disk_progress();
  if (may_go_on || !context_.agenda.doomed.empty()) return context_.now.instant;
  return context_.agenda.refused.empty() ? never : retry_at_;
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
    if (!topology_.provide_dead_letter_queue(queue, spare)) return Outcome::Refused;
    if (context_.recorder.is_too_busy_to_copy(lane.partition->index.find(offset))) {
      return Outcome::AwaitsDisk;
    }
    const auto loaded = context_.loader.fetch(lane, offset, *offsets);
    if (!loaded)
      return loaded.error() == Loader::Absence::Gone ? Outcome::Moved : Outcome::AwaitsDisk;
    // The new death repeats the trail's keys, and names a queue, a group, an exchange and a key.
    const std::size_t death_size = loaded->message.trail.size() + (5 * name_size_max) +
                                   (lane.amendment_of(offset) != nullptr ? amendment_size_max : 0);
    if (const Answer<void> room = context_.recorder.admit(loaded->entry.size + death_size); !room) {
      return room.error() == Error::Busy ? Outcome::AwaitsDisk : Outcome::Refused;
    }
    if (!forward(lane, offset, loaded->stored, reason)) return Outcome::Refused;
  }
  context_.recorder.record_settled(lane, Run::of(offset));
  return Outcome::Moved;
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
  address_dead_letter(message, trail, source, reason,
                      Context::spare_dead_letter_queue(lane, offset, reason), context_.now.wall);
  trail.last_group = lane.group->name;
  trail.last_partition = lane.slot();
  if (const Amendment* amendment = lane.amendment_of(offset)) {
    const Table latest = decode_amended_headers(amendment->headers);
    overlay(trail.amended_headers, latest);
    if (encode_amended_headers(trail.amended_headers).size() > amendment_size_max) {
      trail.amended_headers = latest;
    }
  }
  const std::string encoded = encode_trail(trail);
  message.trail = encoded;
  const bool moved = publisher_.forward_dead_letter(message, trail, lane, offset);
  copy_.reset(scratch_capacity_kept);
  return moved;
}

}  // namespace koine
