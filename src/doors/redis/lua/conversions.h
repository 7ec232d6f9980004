#pragma once

#include "doors/redis/lua/stack.h"
#include "wire/resp/reply.h"

namespace koine::redis::lua {

/// Pushes what a script sees of a command's reply. Requires: it is one whole, valid reply.
void push_reply(lua_State* state, ByteView reply);

/// Pushes `{err = text}`. A text of one word gets the code `ERR`.
void push_error(lua_State* state, std::string_view text);

/// Writes the value at the top of the stack as a script's reply. `script_protocol` is what the
/// script chose with `redis.setresp`. If it raises an error, part of a reply may have been written.
void write_result(lua_State* state, resp::Protocol script_protocol, resp::Reply& reply);

}  // namespace koine::redis::lua
