#pragma once

#include "doors/redis/lua/stack.h"

namespace koine::redis::lua {

/// Makes the globals that scripts see: Lua's and Redis's libraries, less all that reaches outside
/// the interpreter or outlasts a script. Takes the `redis` library from the top of the stack.
///
/// Scripts reach the globals and each library only through an empty table that reads through to it
/// and refuses writes.
void build_sandbox(lua_State* state, std::uint64_t seed);

/// Undoes what the last script has left, and pushes the real table of globals.
void push_globals(lua_State* state);

/// Pushes the function, or else the reason that there is none. Bytecode is refused.
[[nodiscard]] bool compile(lua_State* state, std::string_view source, const char* name);

}  // namespace koine::redis::lua
