#include "doors/redis/lua/redis_library.h"

#include <array>
#include <charconv>
#include <string>

#include "base/log/log.h"
#include "base/text.h"
#include "doors/redis/lua/budget.h"
#include "doors/redis/lua/conversions.h"
#include "doors/redis/lua/digest.h"

namespace koine::redis::lua {
namespace {

constexpr std::size_t log_lines_per_script = 100;
constexpr std::size_t log_line_size_max = kibibyte;

Conversation& conversation_of(lua_State* state) {
  return *static_cast<Conversation*>(lua_touserdata(state, lua_upvalueindex(1)));
}

[[noreturn]] void raise_error(lua_State* state, std::string_view text) {
  push_error(state, text);
  raise_top(state);
}

/// Lua's own conversion keeps only 14 digits.
void spell_number(lua_State* state, int index) {
  std::array<char, 32> digits{};
  const auto spelled = std::to_chars(digits.begin(), digits.end(), lua_tonumber(state, index),
                                     std::chars_format::general, 17);
  push_text(state, {digits.begin(), spelled.ptr});
  lua_replace(state, index);
}

void run_arguments(lua_State* state, Conversation& conversation, resp::Reply& reply) {
  const int count = lua_gettop(state);
  if (count == 0) {
    reply.error("ERR Please specify at least one argument for this redis lib call");
    return;
  }
  conversation.request.clear();
  std::size_t size = 0;
  for (int i = 1; i <= count; ++i) {
    if (lua_type(state, i) == LUA_TNUMBER) spell_number(state, i);
    if (lua_type(state, i) != LUA_TSTRING) {
      reply.error("ERR Lua redis lib command arguments must be strings or integers");
      return;
    }
    size += conversation.request.emplace_back(text_at(state, i)).size();
  }
  // One string may be passed thousands of times.
  Budget::of(state).check_room(state, size);
  (*conversation.run_command)(conversation.request, reply);
}

template <bool raises>
int redis_call(lua_State* state) {
  Conversation& conversation = conversation_of(state);
  conversation.reply.clear();
  resp::Reply reply(conversation.reply, conversation.protocol);
  run_arguments(state, conversation, reply);
  lua_settop(state, 0);
  push_reply(state, conversation.reply.view());
  if (raises && conversation.reply.view().starts_with('-')) raise_top(state);
  return 1;
}

template <bool is_error>
int redis_reply(lua_State* state) {
  if (lua_gettop(state) != 1 || lua_type(state, 1) != LUA_TSTRING) {
    push_error(state, "ERR wrong number or type of arguments");
  } else if (is_error) {
    const std::string_view text = lua_tostring(state, 1);
    push_error(state, text.substr(text.starts_with('-') ? 1 : 0));
  } else {
    lua_newtable(state);
    lua_insert(state, 1);
    lua_setfield(state, 1, "ok");
  }
  return 1;
}

int redis_sha1hex(lua_State* state) {
  if (lua_gettop(state) != 1) raise_error(state, "ERR wrong number of arguments");
  push_text(state, digest_of(lua_isstring(state, 1) != 0 ? text_at(state, 1) : ""));
  return 1;
}

int redis_log(lua_State* state) {
  if (lua_gettop(state) < 2) raise_error(state, "ERR redis.log() requires two arguments or more.");
  if (lua_isnumber(state, 1) == 0)
    raise_error(state, "ERR First argument must be a number (log level).");
  const std::int64_t level = truncated(lua_tonumber(state, 1));
  if (level < 0 || level > 3) raise_error(state, "ERR Invalid debug level.");
  if (++conversation_of(state).logged_count > log_lines_per_script) return 0;
  std::string line;
  for (int i = 2; i <= lua_gettop(state) && line.size() < log_line_size_max; ++i) {
    if (lua_isstring(state, i) == 0) continue;
    line += ' ';
    line += shortened(text_at(state, i), log_line_size_max - line.size());
  }
  constexpr std::array levels{log::Level::Debug, log::Level::Debug, log::Level::Info,
                              log::Level::Warning};
  log::write(levels[level], "a script says:{}", fmt::make_format_args(line));
  return 0;
}

int redis_setresp(lua_State* state) {
  if (lua_gettop(state) != 1) raise_error(state, "ERR redis.setresp() requires one argument.");
  const std::int64_t version = truncated(lua_tonumber(state, 1));
  if (version != 2 && version != 3) raise_error(state, "ERR RESP version must be 2 or 3.");
  conversation_of(state).protocol = static_cast<resp::Protocol>(version);
  return 0;
}

int redis_replicate_commands(lua_State* state) {
  lua_pushboolean(state, 1);
  return 1;
}

// Every write is journalled whatever this says, which is never less than what was asked for.
int redis_set_repl(lua_State* state) {
  if (lua_gettop(state) != 1) raise_error(state, "ERR redis.set_repl() requires two arguments.");
  if ((truncated(lua_tonumber(state, 1)) & ~3) != 0)
    raise_error(
        state, "ERR Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.");
  return 0;
}

}  // namespace

void push_redis_library(lua_State* state, Conversation& conversation) {
  static constexpr auto functions = std::to_array<luaL_Reg>({
      {"call", redis_call<true>},
      {"pcall", redis_call<false>},
      {"error_reply", redis_reply<true>},
      {"status_reply", redis_reply<false>},
      {"sha1hex", redis_sha1hex},
      {"log", redis_log},
      {"setresp", redis_setresp},
      {"replicate_commands", redis_replicate_commands},
      {"set_repl", redis_set_repl},
  });
  static constexpr auto constants = std::to_array<std::pair<const char*, int>>({
      {"LOG_DEBUG", 0},
      {"LOG_VERBOSE", 1},
      {"LOG_NOTICE", 2},
      {"LOG_WARNING", 3},
      {"REPL_NONE", 0},
      {"REPL_AOF", 1},
      {"REPL_REPLICA", 2},
      {"REPL_SLAVE", 2},
      {"REPL_ALL", 3},
      {"REDIS_VERSION_NUM", 0x07000f},
  });
  lua_newtable(state);
  for (const luaL_Reg& function : functions) {
    lua_pushlightuserdata(state, &conversation);
    lua_pushcclosure(state, function.func, 1);
    lua_setfield(state, -2, function.name);
  }
  for (const auto& [name, value] : constants) {
    lua_pushinteger(state, value);
    lua_setfield(state, -2, name);
  }
  push_text(state, "7.0.15");
  lua_setfield(state, -2, "REDIS_VERSION");
}

}  // namespace koine::redis::lua
