#include <array>

#include "doors/redis/call.h"

namespace koine::redis {
namespace {

Outcome ping(Call& call) {
  if (call.size() > 2) return wrong_arity("ping");
  call.size() == 1 ? call.reply().status("PONG") : call.reply().bulk(call[1]);
  return {};
}

Outcome select(Call& call) {
  const auto space = integer_argument(call[1]);
  KOINE_TRY(space);
  if (*space < 0 || *space >= 16) return Refusal("ERR DB index is out of range");
  call.session().space = static_cast<std::uint32_t>(*space);
  call.reply().ok();
  return {};
}

}  // namespace

Family connection_commands() {
  static constexpr std::array commands{
      Command{"ping", -1, flag::while_subscribed, no_keys, ping},
      Command{"select", 2, 0, no_keys, select},
  };
  return commands;
}

}  // namespace koine::redis
