#include "doors/redis/lua/sandbox.h"

#include <fmt/core.h>

#include <array>
#include <string>

#include "doors/redis/lua/budget.h"
#include "doors/redis/lua/libraries.h"

extern "C" {
#include <lua-bitop.h>
}

namespace koine::redis::lua {
namespace {

constexpr const char* globals_key = "koine.globals";
constexpr std::string_view read_only_error = "Attempt to modify a readonly table";

// The registry maps each read-only view to its table.

bool push_viewed_table(lua_State* state, int index) {
  lua_pushvalue(state, index);
  lua_rawget(state, LUA_REGISTRYINDEX);
  if (lua_istable(state, -1)) return true;
  lua_pop(state, 1);
  return false;
}

int refuse_write(lua_State* state) { fail(state, read_only_error); }

void refuse_if_view(lua_State* state) {
  if (!lua_istable(state, 1) || !push_viewed_table(state, 1)) return;
  push_text(state, read_only_error);
  raise_top(state);
}

/// Replaces the table at the top of the stack with a read-only view of it.
void make_view(lua_State* state) {
  lua_newtable(state);
  lua_newtable(state);
  lua_pushvalue(state, -3);
  lua_setfield(state, -2, "__index");
  lua_pushcfunction(state, refuse_write);
  lua_setfield(state, -2, "__newindex");
  lua_pushboolean(state, 0);
  lua_setfield(state, -2, "__metatable");
  lua_setmetatable(state, -2);
  lua_pushvalue(state, -1);
  lua_pushvalue(state, -3);
  lua_rawset(state, LUA_REGISTRYINDEX);
  lua_remove(state, -2);
}

int refuse_unknown_global(lua_State* state) {
  fail(state, fmt::format("Script attempted to access nonexistent global variable '{}'",
                          text_argument(state, 2)));
}

// These stand in for one of Lua's functions, which is their upvalue and has none of its own.

int call_original(lua_State* state) { return lua_tocfunction(state, lua_upvalueindex(1))(state); }

int write_unless_view(lua_State* state) {
  refuse_if_view(state);
  return call_original(state);
}

int read_through_view(lua_State* state) {
  if (lua_istable(state, 1) && push_viewed_table(state, 1)) lua_replace(state, 1);
  return call_original(state);
}

int collect_without_tuning(lua_State* state) {
  static constexpr std::array<const char*, 4> allowed{"collect", "count", "step"};
  luaL_checkoption(state, 1, "collect", allowed.data());
  return call_original(state);
}

// The library's overruns its buffer for a width of -2^31, or one that wraps round to that.
int tohex_within_buffer(lua_State* state) {
  if (!lua_isnone(state, 2)) {
    lua_pushinteger(state, std::clamp<std::int64_t>(truncated(luaL_checknumber(state, 2)), -8, 8));
    lua_replace(state, 2);
  }
  return call_original(state);
}

int is_less(lua_State* state) {
  lua_pushboolean(state, lua_lessthan(state, 1, 2));
  return 1;
}

// Time is checked at each call, so a sort that calls its comparison can be stopped.
int sort_by_calls(lua_State* state) {
  if (lua_gettop(state) > 0 && lua_isnoneornil(state, 2)) {
    lua_settop(state, 1);
    lua_pushcfunction(state, is_less);
  }
  return call_original(state);
}

// Lua's own overflows when it subtracts the bounds.
int unpack_within_stack(lua_State* state) {
  luaL_checktype(state, 1, LUA_TTABLE);
  const std::int64_t first = luaL_optint(state, 2, 1);
  const std::int64_t last = luaL_optint(state, 3, lua_objlen(state, 1));
  if (first > last) return 0;
  if (last - first >= LUAI_MAXCSTACK ||
      lua_checkstack(state, static_cast<int>(last - first + 1)) == 0)
    fail(state, "too many results to unpack");
  for (std::int64_t i = first; i <= last; ++i) lua_rawgeti(state, 1, static_cast<int>(i));
  return static_cast<int>(last - first + 1);
}

// Lua's own cannot be stopped while they shift, and a sparse table can claim any length.

void copy_element(lua_State* state, int from, int to) {
  if (from % 1024 == 0) Budget::of(state).check_time(state);
  lua_rawgeti(state, 1, from);
  lua_rawseti(state, 1, to);
}

int changeable_length(lua_State* state) {
  luaL_checktype(state, 1, LUA_TTABLE);
  refuse_if_view(state);
  return static_cast<int>(std::min<std::size_t>(lua_objlen(state, 1), INT32_MAX - 1));
}

int table_insert(lua_State* state) {
  const int end = changeable_length(state) + 1;
  const int count = lua_gettop(state);
  if (count != 2 && count != 3) fail(state, "wrong number of arguments to 'insert'");
  const int position = count == 3 ? luaL_checkint(state, 2) : end;
  for (int i = end; i > position; --i) copy_element(state, i - 1, i);
  lua_rawseti(state, 1, position);
  return 0;
}

int table_remove(lua_State* state) {
  const int last = changeable_length(state);
  const int position = luaL_optint(state, 2, last);
  if (position < 1 || position > last) return 0;
  lua_rawgeti(state, 1, position);
  for (int i = position; i < last; ++i) copy_element(state, i + 1, i);
  lua_pushnil(state);
  lua_rawseti(state, 1, last);
  return 1;
}

void wrap(lua_State* state, const char* name, lua_CFunction wrapper) {
  lua_getfield(state, -1, name);
  lua_pushcclosure(state, wrapper, 1);
  lua_setfield(state, -2, name);
}

/// As in Redis, a command's error is caught as its text.
int pcall_with_text(lua_State* state) {
  luaL_checkany(state, 1);
  const bool is_ok = lua_pcall(state, lua_gettop(state) - 1, LUA_MULTRET, 0) == 0;
  luaL_checkstack(state, 2, "too many results");
  if (!is_ok && lua_istable(state, -1)) {
    lua_getfield(state, -1, "err");
    lua_remove(state, lua_isstring(state, -1) != 0 ? -2 : -1);
  }
  lua_pushboolean(state, is_ok ? 1 : 0);
  lua_insert(state, 1);
  return lua_gettop(state);
}

/// Calls the handler after unwinding. Lua's own would run it inside the hook that found time to be
/// up, where nothing can stop it.
int xpcall_after_unwinding(lua_State* state) {
  luaL_checkany(state, 2);
  lua_settop(state, 2);
  lua_insert(state, 1);
  const bool is_ok = lua_pcall(state, 0, LUA_MULTRET, 0) == 0;
  luaL_checkstack(state, 2, "too many results");
  if (!is_ok) {
    lua_pushvalue(state, 1);
    lua_insert(state, 2);
    lua_pcall(state, 1, 1, 0);
  }
  lua_pushboolean(state, is_ok ? 1 : 0);
  lua_replace(state, 1);
  return lua_gettop(state);
}

int load_source(lua_State* state) {
  const std::string_view source = text_argument(state, 1);
  if (compile(state, source, luaL_optstring(state, 2, source.data()))) return 1;
  lua_pushnil(state);
  lua_insert(state, -2);
  return 2;
}

int repeat_within_budget(lua_State* state) {
  const std::string_view text = text_argument(state, 1);
  const std::size_t size = text.size() * std::max(luaL_checkint(state, 2), 0);
  Budget::of(state).check_room(state, size);
  std::string out(text.substr(0, size));
  out.reserve(size);
  while (out.size() < size) out.append(out, 0, size - out.size());
  push_text(state, out);
  return 1;
}

void remove_field(lua_State* state, const char* name) {
  lua_pushnil(state);
  lua_setfield(state, -2, name);
}

/// Takes the library from the top of the stack.
void publish(lua_State* state, const char* name) {
  make_view(state);
  lua_setglobal(state, name);
}

void open_base(lua_State* state) {
  open_library(state, luaopen_base);
  // `newproxy` makes finalisers, which run without hooks and during other users' scripts.
  for (const char* name : {"dofile", "loadfile", "load", "print", "getfenv", "setfenv", "newproxy"})
    remove_field(state, name);
  add_functions(state, {{"pcall", pcall_with_text},
                        {"xpcall", xpcall_after_unwinding},
                        {"unpack", unpack_within_stack},
                        {"loadstring", load_source}});
  wrap(state, "collectgarbage", collect_without_tuning);
  wrap(state, "rawset", write_unless_view);
  wrap(state, "setmetatable", write_unless_view);
  wrap(state, "rawget", read_through_view);
  wrap(state, "next", read_through_view);
  // `pairs` returns its upvalue.
  lua_getfield(state, -1, "pairs");
  lua_getfield(state, -2, "next");
  lua_setupvalue(state, -2, 1);
  lua_pop(state, 2);
  lua_getglobal(state, "coroutine");
  publish(state, "coroutine");
}

void open_string(lua_State* state) {
  open_library(state, luaopen_string);
  remove_field(state, "dump");
  add_pattern_functions(state);
  add_functions(state, {{"rep", repeat_within_budget}});
  publish(state, "string");
  push_text(state, "");
  lua_getmetatable(state, -1);
  lua_pushboolean(state, 0);
  lua_setfield(state, -2, "__metatable");
  lua_pop(state, 2);
}

void open_table(lua_State* state) {
  open_library(state, luaopen_table);
  add_functions(state, {{"insert", table_insert}, {"remove", table_remove}});
  wrap(state, "sort", sort_by_calls);
  publish(state, "table");
}

void seal_globals(lua_State* state) {
  lua_pushvalue(state, LUA_GLOBALSINDEX);
  lua_pushvalue(state, -1);
  lua_setfield(state, LUA_REGISTRYINDEX, globals_key);
  lua_newtable(state);
  lua_pushcfunction(state, refuse_unknown_global);
  lua_setfield(state, -2, "__index");
  lua_setmetatable(state, -2);
  make_view(state);
  lua_pushvalue(state, -1);
  lua_setglobal(state, "_G");
  lua_replace(state, LUA_GLOBALSINDEX);
}

// In small pieces, because some sources take the compiler quadratic time.
const char* read_source(lua_State* state, void* source, std::size_t* size) {
  Budget::of(state).check_time(state);
  std::string_view& rest = *static_cast<std::string_view*>(source);
  const std::string_view piece = rest.substr(0, 512);
  rest.remove_prefix(piece.size());
  *size = piece.size();
  return piece.data();
}

}  // namespace

void build_sandbox(lua_State* state, std::uint64_t seed) {
  publish(state, "redis");
  open_base(state);
  open_string(state);
  open_table(state);
  open_library(state, luaopen_math);
  add_random_functions(state, seed);
  publish(state, "math");
  open_library(state, luaopen_bit);
  wrap(state, "tohex", tohex_within_buffer);
  publish(state, "bit");
  push_cjson(state);
  publish(state, "cjson");
  push_cmsgpack(state);
  publish(state, "cmsgpack");
  push_struct(state);
  publish(state, "struct");
  seal_globals(state);
}

void push_globals(lua_State* state) {
  lua_getfield(state, LUA_REGISTRYINDEX, globals_key);
  if (!has_cjson_changed(state)) return;
  const Budget::Waiver waiver(Budget::of(state));
  lua_getfield(state, -1, "cjson");
  lua_pushnil(state);
  lua_rawset(state, LUA_REGISTRYINDEX);
  push_cjson(state);
  make_view(state);
  lua_setfield(state, -2, "cjson");
}

bool compile(lua_State* state, std::string_view source, const char* name) {
  if (source.starts_with(LUA_SIGNATURE[0])) {
    push_text(state, "bytecode is not allowed");
    return false;
  }
  return lua_load(state, read_source, &source, name) == 0;
}

}  // namespace koine::redis::lua
