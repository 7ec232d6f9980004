#include <algorithm>
#include <array>

#include "base/time_limit.h"
#include "doors/redis/admission.h"
#include "doors/redis/dispatch.h"

namespace koine::redis {
namespace {

constexpr std::size_t watched_count_max = 10'000;
/// Added to a transaction's time for each command, so that none runs out by its length alone.
constexpr Duration time_per_command = std::chrono::microseconds(10);

Outcome multi(Call& call) {
  if (call.session().queued) return Refusal("ERR MULTI calls can not be nested");
  call.session().queued.emplace();
  call.reply().ok();
  return {};
}

bool has_watched_key_changed(Session& session) {
  return std::ranges::any_of(session.watched, [&](const auto& it) {
    const auto& [key, watched] = it;
    return session.keys->has_changed(*watched.in_key_space) ||
           session.lists->version({key.first, key.second}) != watched.list_version;
  });
}

bool takes_something_out(const Queued& queued) {
  static constexpr std::array verbs{"rem", "pop", "trim", "move", "del", "unlink"};
  return std::ranges::any_of(queued.commands, [](const auto& it) {
    return std::ranges::any_of(verbs, [name = it.first->name](const char* verb) {
      return name.find(verb) != std::string_view::npos;
    });
  });
}

/// Once it has met a limit, it runs nothing more: a later command might take or delete what the
/// client has not been shown.
void run_queued(Session& session, const Queued& queued, resp::Reply& whole) {
  TimeLimit time(session.gate.limits().script_time +
                 (std::ssize(queued.commands) * time_per_command));
  const Refusal too_large = reply_too_large();
  std::optional<Refusal> stop;
  // Even a later command may remove the only other copy of what is pushed.
  bool may_move = takes_something_out(queued);
  whole.array(queued.commands.size());
  for (const auto& [command, request] : queued.commands) {
    if (!stop && whole.is_too_large()) stop = too_large;
    if (!stop && time.is_up()) stop = Refusal("ERR the transaction has run for too long");
    if (stop) {
      whole.error(stop->text);
      continue;
    }
    // Each has the room that it would have alone, so what it has taken is always sent.
    resp::Reply part(session.replies, session.protocol);
    const bool had_written = session.step.has_written;
    session.step.may_move = may_move;
    const Outcome outcome =
        run_nested(session, *command, request.arguments(), part, Call::Origin::Transaction);
    may_move |= command->has(flag::nests) && session.step.may_move;
    if (session.step.has_written && !had_written) time.multiply(Step::time_factor_once_written);
    if (outcome) continue;
    part.error(outcome.error().text);
    if (outcome.error().text == too_large.text) stop = too_large;
  }
}

Outcome exec(Call& call) {
  Session& session = call.session();
  if (!session.queued) return Refusal("ERR EXEC without MULTI");
  Outcome admitted = admit(session, *session.queued);
  if (admitted.is_stall()) return admitted;
  const Queued queued = *std::exchange(session.queued, std::nullopt);
  const bool is_overtaken = has_watched_key_changed(session);
  session.watched.clear();
  if (queued.is_spoiled) {
    return Refusal("EXECABORT Transaction discarded because of previous errors.");
  }
  if (!admitted) {
    return Refusal("EXECABORT Transaction discarded because of: " + admitted.error().text);
  }
  if (is_overtaken) {
    call.reply().null_array();
    return {};
  }
  run_queued(session, queued, call.reply());
  return {};
}

Outcome discard(Call& call) {
  if (!call.session().queued) return Refusal("ERR DISCARD without MULTI");
  call.session().queued.reset();
  call.session().watched.clear();
  call.reply().ok();
  return {};
}

Outcome watch(Call& call) {
  Session& session = call.session();
  if (session.queued) return Refusal("ERR WATCH inside MULTI is not allowed");
  for (const ByteView name : call.from(1)) {
    if (name.size() > keys::KeySpace::name_size_max) return Error::InvalidName;
    if (session.watched.size() == watched_count_max) return Refusal("ERR too many watched keys");
    auto in_key_space = call.keys().watch(call.key(name));
    KOINE_TRY(in_key_space);
    session.watched.emplace(
        KeyWaits::Key(session.space, name),
        Watched{std::move(*in_key_space), call.lists().version(call.list_key(name))});
  }
  call.reply().ok();
  return {};
}

Outcome unwatch(Call& call) {
  call.session().watched.clear();
  call.reply().ok();
  return {};
}

}  // namespace

Family transaction_commands() {
  constexpr unsigned control = flag::unqueued | flag::no_script;
  static constexpr std::array commands{
      Command{"multi", 1, control, no_keys, multi},
      Command{"exec", 1, control | flag::nests, no_keys, exec},
      Command{"discard", 1, control, no_keys, discard},
      Command{"watch", -2, control, all_keys, watch},
      Command{"unwatch", 1, flag::no_script, no_keys, unwatch},
  };
  return commands;
}

}  // namespace koine::redis
