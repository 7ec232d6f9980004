#pragma once

// We link the build of Lua that raises its errors as C++ exceptions, so destructors run.
#include <lua.hpp>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

namespace koine::redis::lua {

/// Raises `message`, after the place in the script that called the running function.
[[noreturn]] void fail(lua_State* state, std::string_view message);
/// Raises the value at the top of the stack.
[[noreturn]] void raise_top(lua_State* state);

inline void push_text(lua_State* state, std::string_view text) {
  lua_pushlstring(state, text.empty() ? "" : text.data(), text.size());
}

inline void push_size(lua_State* state, std::size_t size) {
  lua_pushnumber(state, static_cast<double>(size));
}

/// Requires: it is a string, or a number, which becomes one. A zero byte follows the view.
inline std::string_view text_at(lua_State* state, int index) {
  std::size_t size = 0;
  const char* const text = lua_tolstring(state, index, &size);
  return {text, size};
}

inline std::string_view text_argument(lua_State* state, int index) {
  std::size_t size = 0;
  const char* const text = luaL_checklstring(state, index, &size);
  return {text, size};
}

/// Drops the fraction. What does not fit becomes the lowest integer, as it does in Redis on x86.
[[nodiscard]] std::int64_t truncated(double number);

/// The value at `index`, if it is a whole number from 1 up.
[[nodiscard]] std::optional<double> array_index_at(lua_State* state, int index);

/// Sets fields of the table at the top of the stack.
void add_functions(lua_State* state, std::initializer_list<luaL_Reg> functions);

/// Pushes the table that `open` returns.
void open_library(lua_State* state, lua_CFunction open);

}  // namespace koine::redis::lua
