#include "doors/redis/admission.h"

namespace koine::redis {
namespace {

/// What one script or transaction may record, besides what it moves.
constexpr std::size_t step_size_max = 128 * mebibyte;
/// How much of it may go into the space that a full disk keeps for draining.
constexpr std::size_t step_size_on_full_disk_max = mebibyte;
/// What that space surely holds, even if storing doubles it.
constexpr std::size_t moved_size_on_full_disk_max = 4 * mebibyte;

/// With what is stored around each word, since each may become a message that names its key.
std::size_t stored_size(Arguments words) {
  const std::size_t key_size = words.size() > 1 ? std::min(words[1].size(), name_size_max) : 0;
  return total_size(words) + (words.size() * (key_size + 48));
}

/// The room that a step gets to store again what it has been shown, which it may have removed.
std::size_t room_for_moving(const Step& step) {
  constexpr std::size_t growth_max = 4;
  return std::min(growth_max * step.shown_size, step_size_max);
}

Outcome admit_step(Session& session, unsigned flags, std::size_t size) {
  const bool grows = (flags & flag::grows) == flag::grows;
  if (const Answer<void> room = session.lists->admit(grows ? size : 0); !room) {
    if (grows || room.error() != Error::DiskFull) return room.error();
    // A batch that finds no room stays open, and must not grow without end.
    if (session.keys->usage().uncommitted_size > moved_size_on_full_disk_max) return Error::Busy;
  }
  if ((flags & flag::fills) != flag::fills) return {};
  const KeyHandle::Usage usage = session.keys->usage();
  if (usage.footprint > usage.footprint_max) return out_of_memory();
  return {};
}

/// Once a step has written, stopping it would leave its work half done. So it may go some way past
/// a limit that would have kept it from starting.
bool has_step_begun(Call& call) {
  return call.origin() == Call::Origin::Transaction ||
         (call.origin() == Call::Origin::Script && call.session().step.has_written);
}

Outcome admit_nested(Call& call, std::size_t size) {
  const Step& step = call.session().step;
  const bool has_begun = has_step_begun(call);
  const KeyHandle::Usage usage = call.keys().usage();
  const std::size_t step_size = usage.uncommitted_size - step.uncommitted_size;
  if (step_size > step_size_max + room_for_moving(step)) {
    return Refusal("OOM command not allowed: one script or transaction has written too much");
  }
  if (call.command().has(flag::fills)) KOINE_TRY(admit_larger_key(call));
  // A script that has read much may be about to remove it, and then have nowhere to put it.
  const bool may_move_much = !has_begun && step.shown_size > moved_size_on_full_disk_max;
  if (!call.command().has(flag::grows) && !may_move_much) return {};
  const Answer<void> room = call.lists().admit(may_move_much ? size + step.shown_size : size);
  if (room || room.error() != Error::DiskFull) return {};
  if (has_begun && step_size + size <= step_size_on_full_disk_max + room_for_moving(step)) {
    return {};
  }
  return Error::DiskFull;
}

}  // namespace

Outcome admit(Call& call) {
  const Command& command = call.command();
  Session& session = call.session();
  if (call.origin() != Call::Origin::Client) {
    return command.has(flag::writes) ? admit_nested(call, stored_size(call.from(0))) : Outcome();
  }
  if (command.has(flag::nests)) {
    session.step.uncommitted_size = call.keys().usage().uncommitted_size;
    return admit_step(session, flag::writes, 0);
  }
  // A pop that has waited its turn takes little room, and has no input to be stalled in.
  if (!command.has(session.blocker.is_blocked() ? flag::grows : flag::writes)) return {};
  return admit_step(session, command.flags, stored_size(call.from(0)));
}

Outcome admit_result(Call& call, std::size_t size) {
  if (call.origin() != Call::Origin::Client) return admit_nested(call, size);
  return admit_step(call.session(), call.command().flags, size);
}

Outcome admit_larger_key(Call& call) {
  const KeyHandle::Usage usage = call.keys().usage();
  const std::size_t margin = has_step_begun(call) ? step_size_max : 0;
  if (usage.footprint > usage.footprint_max + margin) return out_of_memory();
  return {};
}

Outcome admit(Session& session, const Queued& queued) {
  unsigned flags = 0;
  std::size_t size = 0;
  for (const auto& [command, request] : queued.commands) {
    flags |= command->flags;
    if (command->has(flag::grows)) size += stored_size(request.arguments());
  }
  return admit_step(session, flags, size);
}

}  // namespace koine::redis
