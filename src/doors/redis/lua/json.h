#pragma once

#include "doors/redis/lua/stack.h"

namespace koine::redis::lua {

/// Our copy of those of cjson's settings that we act on.
struct JsonSettings {
  int sparse_ratio = 2;
  int sparse_size_safe = 10;
  int encode_depth_max = 1000;
  int decode_depth_max = 1000;
  int decodes_invalid_numbers = 1;
};

/// Raises an error unless cjson, which nothing can stop, can encode the value at the top of the
/// stack within the script's budget.
void check_json_cost(lua_State* state, const JsonSettings& settings);

/// Pushes the value, as `cjson.decode` would. Requires: a zero byte follows `text`.
///
/// cjson's own cannot be stopped, and its time cannot be told from the size of the text: strings
/// whose hashes collide make it quadratic. No JSON library takes what it takes, such as `NaN` and
/// text that is not UTF-8.
void decode_json(lua_State* state, const JsonSettings& settings, std::string_view text);

}  // namespace koine::redis::lua
