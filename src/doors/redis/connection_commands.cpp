#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "doors/redis/call.h"
#include "doors/redis/profile.h"
#include "wire/resp/numbers.h"

namespace koine::redis {
namespace {

Outcome ping(Call& call) {
  if (call.size() > 2) return wrong_arity("ping");
  if (call.session().subscriptions.count() > 0 && !call.reply().is_resp3()) {
    call.reply().array(2);
    call.reply().bulk("pong");
    call.reply().bulk(call.size() == 1 ? "" : call[1]);
  } else {
    call.size() == 1 ? call.reply().status("PONG") : call.reply().bulk(call[1]);
  }
  return {};
}

Outcome echo(Call& call) {
  call.reply().bulk(call[1]);
  return {};
}

Outcome select_space(Call& call) {
  const auto space = space_argument(call[1]);
  KOINE_TRY(space);
  call.session().space = *space;
  call.reply().ok();
  return {};
}

Outcome log_in(Session& session, ByteView user, ByteView password) {
  const auto principal = session.gate.log_in(session.login, user, password);
  if (principal) return session.enter(*principal);
  if (principal.error() == LoginDenial::Pending) return Error::Busy;
  return Refusal("WRONGPASS invalid username-password pair or user is disabled.");
}

Outcome auth(Call& call) {
  if (call.size() > 3) return syntax_error();
  KOINE_TRY(log_in(call.session(), call.size() == 3 ? call[1] : "default", call[call.size() - 1]));
  call.reply().ok();
  return {};
}

Outcome acl_whoami(Call& call) {
  call.reply().bulk(call.session().handle->user());
  return {};
}

void greet(const Session& session, resp::Reply& reply) {
  const auto add_text = [&reply](std::string_view name, std::string_view value) {
    reply.bulk(name);
    reply.bulk(value);
  };
  reply.map(7);
  add_text("server", "redis");
  add_text("version", imitated_version);
  reply.bulk("proto");
  reply.integer(static_cast<int>(session.protocol));
  reply.bulk("id");
  reply.integer(session.id);
  add_text("mode", "standalone");
  add_text("role", "master");
  reply.bulk("modules");
  reply.array(0);
}

Outcome hello(Call& call) {
  Session& session = call.session();
  const auto version =
      call.size() > 1 ? resp::to_integer(call[1]) : static_cast<std::int64_t>(session.protocol);
  if (!version) return Refusal("ERR Protocol version is not an integer or out of range");
  if (*version != 2 && *version != 3) return Refusal("NOPROTO unsupported protocol version");
  Arguments credentials;
  std::optional<ByteView> name;
  for (std::size_t index = 2; index < call.size(); ++index) {
    if (is_word(call[index], "auth") && index + 2 < call.size()) {
      credentials = call.from(index + 1);
      index += 2;
    } else if (is_word(call[index], "setname") && index + 1 < call.size()) {
      name = call[++index];
      KOINE_TRY(check_label("Client names", *name));
    } else {
      return Refusal(
          fmt::format("ERR Syntax error in HELLO option '{}'", shortened(call[index], 128)));
    }
  }
  if (!credentials.empty()) KOINE_TRY(log_in(session, credentials[0], credentials[1]));
  if (!session.handle) {
    return Refusal(
        "NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO "
        "AUTH <user> <pass> option can be used to authenticate the client and select the RESP "
        "protocol version at the same time");
  }
  if (name) session.name = *name;
  if (name && session.handle) session.handle->set_client_name(*name);
  session.protocol = static_cast<resp::Protocol>(*version);
  call.reply().set_protocol(session.protocol);
  greet(session, call.reply());
  return {};
}

Outcome quit(Call& call) {
  call.session().is_closing = true;
  call.reply().ok();
  return {};
}

Outcome reset(Call& call) {
  Session& session = call.session();
  session.leave();
  session.queued.reset();
  session.protocol = resp::Protocol::Resp2;
  session.space = 0;
  session.name.clear();
  if (session.gate.is_open_to_all()) KOINE_TRY(log_in(session, "default", ""));
  call.reply().status("RESET");
  return {};
}

}  // namespace

Family connection_commands() {
  constexpr unsigned logs_in = flag::before_login | flag::no_script | flag::no_transaction;
  constexpr unsigned ends =
      flag::before_login | flag::no_script | flag::unqueued | flag::while_subscribed;
  static constexpr std::array commands{
      Command{"ping", -1, flag::while_subscribed, no_keys, ping},
      Command{"echo", 2, 0, no_keys, echo},
      Command{"select", 2, 0, no_keys, select_space},
      Command{"auth", -2, logs_in, no_keys, auth},
      Command{"hello", -1, logs_in, no_keys, hello},
      Command{"acl", -2},
      Command{"acl|whoami", 2, flag::no_script, no_keys, acl_whoami},
      Command{"quit", -1, ends, no_keys, quit},
      Command{"reset", 1, ends, no_keys, reset},
  };
  return commands;
}

}  // namespace koine::redis
