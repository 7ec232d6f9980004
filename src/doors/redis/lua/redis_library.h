#pragma once

#include <functional>
#include <vector>

#include "doors/redis/lua/stack.h"
#include "wire/resp/parser.h"
#include "wire/resp/reply.h"

namespace koine::redis::lua {

/// Runs one command for a script and writes one reply, which may be an error.
using RunCommand = std::function<void(resp::Arguments request, resp::Reply& reply)>;

/// What the functions of `redis` know of the running script.
struct Conversation {
  const RunCommand* run_command = nullptr;
  resp::Protocol protocol = resp::Protocol::Resp2;
  std::size_t logged_count = 0;

  // Kept only for their memory.
  std::vector<ByteView> request;
  Buffer reply;
};

/// Pushes the table `redis`. Requires: `conversation` outlives the state.
void push_redis_library(lua_State* state, Conversation& conversation);

}  // namespace koine::redis::lua
