#pragma once

#include "doors/redis/lua/stack.h"

namespace koine::redis::lua {

/// Pushes cjson, held to the script's budget.
void push_cjson(lua_State* state);
/// Whether a script has changed a setting of cjson since this was last asked.
[[nodiscard]] bool has_cjson_changed(lua_State* state);

// Each pushes a table of functions that behave as those of Redis's library of that name, which no
// package has.

void push_cmsgpack(lua_State* state);
void push_struct(lua_State* state);

/// Replaces `find`, `match`, `gmatch` and `gsub` in the table at the top of the stack. Lua's own
/// cannot be stopped while they backtrack, and recurse without limit.
void add_pattern_functions(lua_State* state);

/// Replaces `random` and `randomseed` in the table at the top of the stack, with a generator whose
/// seed does not outlast the script that sets it.
void add_random_functions(lua_State* state, std::uint64_t seed);

}  // namespace koine::redis::lua
