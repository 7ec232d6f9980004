#include <array>

#include "doors/redis/dispatch.h"

namespace koine::redis {
namespace {

Outcome multi(Call& call) {
  if (call.session().queued) return Refusal("ERR MULTI calls can not be nested");
  call.session().queued.emplace();
  call.reply().ok();
  return {};
}

Outcome exec(Call& call) {
  Session& session = call.session();
  if (!session.queued) return Refusal("ERR EXEC without MULTI");
  const Queued queued = *std::exchange(session.queued, std::nullopt);
  if (queued.is_spoiled) {
    return Refusal("EXECABORT Transaction discarded because of previous errors.");
  }
  call.reply().array(queued.commands.size());
  for (const auto& [command, request] : queued.commands) {
    const Outcome outcome =
        run_nested(session, *command, request.arguments(), call.reply(), Call::Origin::Transaction);
    if (!outcome) call.reply().error(outcome.error().text);
  }
  return {};
}

}  // namespace

Family transaction_commands() {
  constexpr unsigned control = flag::unqueued | flag::no_script;
  static constexpr std::array commands{
      Command{"multi", 1, control, no_keys, multi},
      Command{"exec", 1, control | flag::nests, no_keys, exec},
  };
  return commands;
}

}  // namespace koine::redis
