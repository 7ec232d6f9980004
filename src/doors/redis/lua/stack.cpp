#include "doors/redis/lua/stack.h"

#include <cmath>
#include <limits>

#include "base/check.h"

namespace koine::redis::lua {

void fail(lua_State* state, std::string_view message) {
  luaL_checkstack(state, 2, "no room for an error");
  luaL_where(state, 1);
  push_text(state, message);
  lua_concat(state, 2);
  raise_top(state);
}

void raise_top(lua_State* state) {
  lua_error(state);
  KOINE_UNREACHABLE();
}

std::int64_t truncated(double number) {
  if (std::abs(number) < 0x1p63) return static_cast<std::int64_t>(number);
  return std::numeric_limits<std::int64_t>::min();
}

std::optional<double> array_index_at(lua_State* state, int index) {
  if (lua_type(state, index) != LUA_TNUMBER) return std::nullopt;
  const double number = lua_tonumber(state, index);
  if (number < 1 || std::floor(number) != number) return std::nullopt;
  return number;
}

void add_functions(lua_State* state, std::initializer_list<luaL_Reg> functions) {
  for (const auto& [name, function] : functions) {
    lua_pushcfunction(state, function);
    lua_setfield(state, -2, name);
  }
}

void open_library(lua_State* state, lua_CFunction open) {
  lua_pushcfunction(state, open);
  lua_call(state, 0, 1);
}

}  // namespace koine::redis::lua
