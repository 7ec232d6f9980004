#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "doors/redis/call.h"
#include "doors/redis/profile.h"
#include "wire/resp/numbers.h"

namespace koine::redis {
namespace {

std::string describe_client(const Session& client, WallTime now) {
  const auto seconds_since = [now](WallTime then) { return (now - then).count() / 1000; };
  std::string flags;
  if (client.subscriptions.count() > 0) flags += 'P';
  if (client.queued) flags += 'x';
  if (client.blocker.is_blocked()) flags += 'b';
  std::string user = printable(client.handle->user());
  std::ranges::replace(user, ' ', '_');
  return fmt::format(
      "id={} addr={} name={} age={} idle={} flags={} db={} sub={} psub={} multi={} omem={} cmd={} "
      "user={} resp={} lib-name={} lib-ver={}\n",
      client.id, client.link.address(), client.name, seconds_since(client.entered_at),
      seconds_since(client.last_heard_at), flags.empty() ? "N" : flags, client.space,
      client.subscriptions.by_kind[Channels::Channel].size(),
      client.subscriptions.by_kind[Channels::Pattern].size(),
      client.queued ? std::ssize(client.queued->commands) : -1, client.link.unsent_size(),
      client.last_command != nullptr ? client.last_command->name : "NULL", user,
      static_cast<int>(client.protocol), client.library_name, client.library_version);
}

/// Those that a connection may see and end: its own user's.
std::vector<Session*> fellows_of(Call& call) {
  const Session& self = call.session();
  std::vector<Session*> fellows;
  for (const auto& [id, other] : call.hub().sessions) {
    if (other->is_closing) continue;
    if (self.gate.is_open_to_all() || other->handle->user() == self.handle->user()) {
      fellows.push_back(other);
    }
  }
  return fellows;
}

Outcome keep_type(std::vector<Session*>& clients, ByteView type) {
  if (is_word(type, "normal") || is_word(type, "pubsub")) {
    std::erase_if(clients, [&](const Session* it) {
      return (it->subscriptions.count() > 0) != is_word(type, "pubsub");
    });
  } else if (is_word(type, "master") || is_word(type, "replica") || is_word(type, "slave")) {
    clients.clear();
  } else {
    return Refusal(fmt::format("ERR Unknown client type '{}'", shortened(type, 128)));
  }
  return {};
}

Outcome keep_ids(std::vector<Session*>& clients, Arguments texts) {
  std::set<std::uint64_t> ids;
  for (const ByteView text : texts) {
    const auto id = resp::to_integer(text);
    if (!id) return Refusal("ERR Invalid client ID");
    ids.insert(*id);
  }
  std::erase_if(clients, [&](const Session* it) { return !ids.contains(it->id); });
  return {};
}

Outcome client_list(Call& call) {
  std::vector<Session*> clients = fellows_of(call);
  if (call.size() == 4 && is_word(call[2], "type")) {
    KOINE_TRY(keep_type(clients, call[3]));
  } else if (call.size() > 3 && is_word(call[2], "id")) {
    KOINE_TRY(keep_ids(clients, call.from(3)));
  } else if (call.size() != 2) {
    return syntax_error();
  }
  std::string text;
  for (const Session* client : clients) text += describe_client(*client, call.now());
  call.reply().verbatim(text);
  return {};
}

Outcome keep_filtered(Call& call, std::vector<Session*>& clients) {
  constexpr std::size_t words_max = 32;
  if (call.size() % 2 != 0 || call.size() > words_max) return syntax_error();
  bool skips_self = true;
  for (std::size_t index = 2; index < call.size(); index += 2) {
    const ByteView value = call[index + 1];
    if (is_word(call[index], "id")) {
      KOINE_TRY(keep_ids(clients, {&value, 1}));
    } else if (is_word(call[index], "type")) {
      KOINE_TRY(keep_type(clients, value));
    } else if (is_word(call[index], "addr")) {
      std::erase_if(clients, [&](const Session* it) { return it->link.address() != value; });
    } else if (is_word(call[index], "user")) {
      std::erase_if(clients, [&](const Session* it) { return it->handle->user() != value; });
    } else if (is_word(call[index], "skipme") && (is_word(value, "yes") || is_word(value, "no"))) {
      skips_self = is_word(value, "yes");
    } else {
      return syntax_error();
    }
  }
  if (skips_self) std::erase(clients, &call.session());
  return {};
}

Outcome client_kill(Call& call) {
  std::vector<Session*> clients = fellows_of(call);
  if (call.size() == 3) {
    std::erase_if(clients, [&](const Session* it) { return it->link.address() != call[2]; });
    if (clients.empty()) return Refusal("ERR No such client");
    call.reply().ok();
  } else {
    KOINE_TRY(keep_filtered(call, clients));
    call.reply().integer(clients.size());
  }
  for (Session* client : clients) client->close();
  return {};
}

Outcome client_unblock(Call& call) {
  const bool with_error = call.size() == 4 && is_word(call[3], "error");
  if (call.size() > 4) return wrong_arity(call.command().name);
  if (call.size() == 4 && !with_error && !is_word(call[3], "timeout")) {
    return Refusal("ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR");
  }
  KOINE_TRY(integer_argument(call[2]));
  std::vector<Session*> clients = fellows_of(call);
  KOINE_TRY(keep_ids(clients, call.from(2).first(1)));
  std::erase_if(clients, [](const Session* it) { return !it->blocker.is_blocked(); });
  for (Session* client : clients) {
    client->blocker.give_up(with_error ? "UNBLOCKED client unblocked via CLIENT UNBLOCK" : "");
  }
  call.reply().integer(clients.size());
  return {};
}

Outcome client_info(Call& call) {
  call.reply().verbatim(describe_client(call.session(), call.now()));
  return {};
}

Outcome client_id(Call& call) {
  call.reply().integer(call.session().id);
  return {};
}

Outcome client_getname(Call& call) {
  const std::string& name = call.session().name;
  name.empty() ? call.reply().null() : call.reply().bulk(name);
  return {};
}

Outcome client_setname(Call& call) {
  KOINE_TRY(check_label("Client names", call[2]));
  call.session().name = call[2];
  call.session().handle->set_client_name(call[2]);
  call.reply().ok();
  return {};
}

Outcome client_setinfo(Call& call) {
  const bool is_name = is_word(call[2], "lib-name");
  if (!is_name && !is_word(call[2], "lib-ver")) {
    return Refusal(fmt::format("ERR Unrecognized option '{}'", shortened(call[2], 128)));
  }
  KOINE_TRY(check_label(call[2], call[3]));
  (is_name ? call.session().library_name : call.session().library_version) = call[3];
  call.reply().ok();
  return {};
}

}  // namespace

Family client_commands() {
  static constexpr std::array commands{
      Command{"client", -2},
      Command{"client|id", 2, flag::no_script, no_keys, client_id},
      Command{"client|getname", 2, flag::no_script, no_keys, client_getname},
      Command{"client|setname", 3, flag::no_script, no_keys, client_setname},
      Command{"client|setinfo", 4, flag::no_script, no_keys, client_setinfo},
      Command{"client|info", 2, flag::no_script, no_keys, client_info},
      Command{"client|list", -2, flag::no_script, no_keys, client_list},
      Command{"client|kill", -3, flag::no_script, no_keys, client_kill},
      Command{"client|unblock", -3, flag::no_script, no_keys, client_unblock},
  };
  return commands;
}

}  // namespace koine::redis
