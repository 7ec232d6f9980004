#include "doors/redis/lua/interpreter.h"

#include <fmt/core.h>

#include "base/text.h"
#include "doors/redis/lua/conversions.h"
#include "doors/redis/lua/sandbox.h"

namespace koine::redis::lua {
namespace {

constexpr std::size_t garbage_kept = 4 * mebibyte;
constexpr std::size_t error_size_max = 64 * kibibyte;

/// The error at the top of the stack, with its code first.
std::string error_text(lua_State* state) {
  const bool has_code = lua_istable(state, -1);
  if (has_code) {
    push_text(state, "err");
    lua_rawget(state, -2);
    if (lua_isstring(state, -1) == 0) return "ERR unknown error";
  }
  std::string_view text = luaL_typename(state, -1);
  if (lua_isstring(state, -1) != 0) text = lua_tostring(state, -1);
  if (lua_isboolean(state, -1)) text = lua_toboolean(state, -1) != 0 ? "true" : "false";
  return fmt::format("{}{}", has_code ? "" : "ERR ", shortened(text, error_size_max));
}

/// The handler of a script's errors. Its upvalue is the string in which it notes their place.
int note_place(lua_State* state) {
  lua_Debug frame{};
  for (int level = 1; level <= 2 && lua_getstack(state, level, &frame) != 0; ++level) {
    lua_getinfo(state, "Sl", &frame);
    if (frame.what[0] == 'C') continue;
    *static_cast<std::string*>(lua_touserdata(state, lua_upvalueindex(1))) =
        fmt::format("{}:{}", shortened(frame.source, LUA_IDSIZE), frame.currentline);
    break;
  }
  return 1;
}

void set_list(lua_State* state, const char* name, resp::Arguments words) {
  lua_createtable(state, static_cast<int>(words.size()), 0);
  int index = 0;
  for (const ByteView word : words) {
    push_text(state, word);
    lua_rawseti(state, -2, ++index);
  }
  lua_setfield(state, -2, name);
}

}  // namespace

template <typename Work>
std::optional<std::string> Interpreter::protect(Work work) {
  const auto call = [](lua_State* state) {
    Work& given = *static_cast<Work*>(lua_touserdata(state, 1));
    given();
    return 0;
  };
  if (lua_cpcall(state_, call, &work) == 0) return std::nullopt;
  // Converting a value of another type could fail, and nothing would catch that.
  std::string text = lua_type(state_, -1) == LUA_TSTRING ? lua_tostring(state_, -1) : "it failed";
  lua_settop(state_, 0);
  return text;
}

template <typename Work>
std::optional<std::string> Interpreter::within_limits(Work work) {
  budget_.open(limits_.time, limits_.memory);
  std::optional<std::string> error = protect([&] {
    work();
    // A script may have caught the error and returned at once.
    if (budget_.has_timed_out()) fail(state_, "out of time");
  });
  if (budget_.has_timed_out())
    error = fmt::format("the script was stopped after {} ms",
                        std::chrono::duration_cast<Millis>(budget_.time().length()).count());
  budget_.close();
  tidy();
  return error;
}

Interpreter::Interpreter(Limits limits, std::uint64_t seed)
    : limits_(limits), state_(budget_.new_state()) {
  const std::optional<std::string> error = protect([&] {
    push_redis_library(state_, conversation_);
    build_sandbox(state_, seed);
  });
  KOINE_CHECK(!error);
}

Interpreter::~Interpreter() { lua_close(state_); }

Result<Interpreter::Function> Interpreter::compile(std::string_view source) {
  Function function = LUA_NOREF;
  std::optional<std::string> error = within_limits([&] {
    if (!lua::compile(state_, source, "@user_script")) raise_top(state_);
    function = luaL_ref(state_, LUA_REGISTRYINDEX);
  });
  if (error) return Failure{std::move(*error)};
  return function;
}

void Interpreter::release(Function function) {
  protect([&] { luaL_unref(state_, LUA_REGISTRYINDEX, function); });
}

void Interpreter::run(const Invocation& invocation, const RunCommand& run_command,
                      resp::Reply& reply) {
  conversation_.run_command = &run_command;
  conversation_.protocol = resp::Protocol::Resp2;
  conversation_.logged_count = 0;
  const std::size_t mark = reply.mark();
  std::string place;
  const std::optional<std::string> error = within_limits([&] {
    push_globals(state_);
    set_list(state_, "KEYS", invocation.keys);
    set_list(state_, "ARGV", invocation.arguments);
    lua_pushlightuserdata(state_, &place);
    lua_pushcclosure(state_, note_place, 1);
    lua_rawgeti(state_, LUA_REGISTRYINDEX, invocation.function);
    if (lua_pcall(state_, 0, 1, -2) == 0) {
      write_result(state_, conversation_.protocol, reply);
      return;
    }
    std::string text = error_text(state_);
    if (!place.empty()) text += fmt::format(" script: {}, on {}.", invocation.name, place);
    reply.error(text);
  });
  if (!error) return;
  reply.discard(mark);
  reply.error(fmt::format("ERR {} script: {}", *error, invocation.name));
}

void Interpreter::tidy() {
  conversation_.reply.reset(64 * kibibyte);
  if (budget_.memory_used() < 2 * memory_after_collecting_ + garbage_kept) return;
  protect([&] {
    push_globals(state_);
    set_list(state_, "KEYS", {});
    set_list(state_, "ARGV", {});
    // Each collection only halves the table of strings and the buffer for joining them.
    for (std::size_t before = SIZE_MAX; budget_.memory_used() + 64 * kibibyte < before;) {
      before = budget_.memory_used();
      lua_gc(state_, LUA_GCCOLLECT, 0);
    }
  });
  memory_after_collecting_ = budget_.memory_used();
}

}  // namespace koine::redis::lua
