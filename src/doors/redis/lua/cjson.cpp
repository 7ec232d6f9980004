#include <array>
#include <new>

#include "base/check.h"
#include "doors/redis/lua/budget.h"
#include "doors/redis/lua/json.h"
#include "doors/redis/lua/libraries.h"

extern "C" {
#include <lua-cjson.h>
}

namespace koine::redis::lua {
namespace {

constexpr const char* json_changed_key = "koine.cjson_changed";

// Each function here stands in for one of cjson's, which it runs in its own frame so that errors
// name the script's line. The upvalues are that function's own, the function, and our settings.

int call_cjson(lua_State* state) { return lua_tocfunction(state, lua_upvalueindex(2))(state); }

JsonSettings& json_settings_of(lua_State* state) {
  return *static_cast<JsonSettings*>(lua_touserdata(state, lua_upvalueindex(3)));
}

int cjson_encode(lua_State* state) {
  luaL_argcheck(state, lua_gettop(state) == 1, 1, "expected 1 argument");
  check_json_cost(state, json_settings_of(state));
  // It would leak its buffer if Lua were refused memory.
  const Budget::Waiver waiver(Budget::of(state));
  return call_cjson(state);
}

int cjson_decode(lua_State* state) {
  luaL_argcheck(state, lua_gettop(state) == 1, 1, "expected 1 argument");
  decode_json(state, json_settings_of(state), text_argument(state, 1));
  return 1;
}

int setting_at(lua_State* state, int index) {
  return lua_isboolean(state, index) ? lua_toboolean(state, index)
                                     : static_cast<int>(lua_tointeger(state, index));
}

/// `copies` are where we keep the last values that the function returns.
template <int JsonSettings::*... copies>
int cjson_setting(lua_State* state) {
  lua_pushboolean(state, 1);
  lua_setfield(state, LUA_REGISTRYINDEX, json_changed_key);
  const int count = call_cjson(state);
  [[maybe_unused]] int index = -static_cast<int>(sizeof...(copies));
  ((json_settings_of(state).*copies = setting_at(state, index++)), ...);
  return count;
}

int cjson_sparse_array(lua_State* state) {
  // It may change the ratio and then fail, so assume the worst until it has returned.
  json_settings_of(state).sparse_ratio = 0;
  return cjson_setting<&JsonSettings::sparse_ratio, &JsonSettings::sparse_size_safe>(state);
}

// A kept buffer would be outside the budget, and only speed depends on it.
int cjson_keep_buffer(lua_State* state) {
  if (lua_isnoneornil(state, 1)) lua_pushboolean(state, 1);
  return 1;
}

int cjson_new(lua_State* state) {
  push_cjson(state);
  return 1;
}

}  // namespace

void push_cjson(lua_State* state) {
  using Settings = JsonSettings;
  static constexpr std::array stand_ins = std::to_array<luaL_Reg>({
      {"encode", cjson_encode},
      {"decode", cjson_decode},
      {"encode_sparse_array", cjson_sparse_array},
      {"encode_max_depth", cjson_setting<&Settings::encode_depth_max>},
      {"decode_max_depth", cjson_setting<&Settings::decode_depth_max>},
      {"decode_invalid_numbers", cjson_setting<&Settings::decodes_invalid_numbers>},
      {"encode_invalid_numbers", cjson_setting<>},
      {"encode_number_precision", cjson_setting<>},
      {"encode_keep_buffer", cjson_keep_buffer},
      {"new", cjson_new},
  });
  open_library(state, luaopen_cjson);
  lua_getfield(state, -1, "encode_keep_buffer");
  lua_pushboolean(state, 0);
  lua_call(state, 1, 0);
  new (lua_newuserdata(state, sizeof(Settings))) Settings;
  for (const auto& [name, stand_in] : stand_ins) {
    lua_getfield(state, -2, name);
    KOINE_CHECK(lua_getupvalue(state, -1, 1) != nullptr);
    lua_insert(state, -2);
    lua_pushvalue(state, -3);
    lua_pushcclosure(state, stand_in, 3);
    lua_setfield(state, -3, name);
  }
  lua_pop(state, 1);
}

bool has_cjson_changed(lua_State* state) {
  lua_getfield(state, LUA_REGISTRYINDEX, json_changed_key);
  const bool has_changed = lua_toboolean(state, -1) != 0;
  lua_pop(state, 1);
  if (has_changed) {
    lua_pushboolean(state, 0);
    lua_setfield(state, LUA_REGISTRYINDEX, json_changed_key);
  }
  return has_changed;
}

}  // namespace koine::redis::lua
