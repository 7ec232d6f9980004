#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/buffer.h"
#include "base/byte_reader.h"
#include "doors/redis/lua/budget.h"
#include "doors/redis/lua/libraries.h"

namespace koine::redis::lua {
namespace {

/// Deeper tables are packed as nil, as in Redis.
constexpr int pack_depth_max = 16;
constexpr int unpack_depth_max = 1000;

class Packer {
 public:
  explicit Packer(lua_State* state) : state_(state), budget_(Budget::of(state)) {}

  [[nodiscard]] ByteView bytes() const { return out_.view(); }

  /// Pops the value at the top of the stack.
  void pack(int depth) {
    budget_.check_room(state_, out_.size());
    const int type = lua_type(state_, -1);
    if (type == LUA_TSTRING) {
      pack_string(text_at(state_, -1));
    } else if (type == LUA_TNUMBER) {
      pack_number(lua_tonumber(state_, -1));
    } else if (type == LUA_TBOOLEAN) {
      put_tag(0xc2 + lua_toboolean(state_, -1));
    } else if (type == LUA_TTABLE && depth < pack_depth_max) {
      pack_table(depth + 1);
    } else {
      put_tag(0xc0);
    }
    lua_pop(state_, 1);
  }

 private:
  void put_tag(std::uint64_t tag) { out_.put(static_cast<std::uint8_t>(tag)); }

  /// Writes nothing, and gives false, if the value does not fit.
  template <typename T>
  bool put_as(unsigned tag, std::int64_t value) {
    if (!std::in_range<T>(value)) return false;
    put_tag(tag);
    out_.put(static_cast<T>(value));
    return true;
  }

  void put_long_size(unsigned tag, std::size_t size) {
    if (!put_as<std::uint16_t>(tag, size)) put_as<std::uint32_t>(tag + 1, size);
  }

  void pack_string(std::string_view text) {
    if (text.size() < 32) {
      put_tag(0xa0 | text.size());
    } else if (!put_as<std::uint8_t>(0xd9, text.size())) {
      put_long_size(0xda, text.size());
    }
    out_.append(text);
  }

  void pack_integer(std::int64_t value) {
    if (value >= -32 && value < 128) {
      put_tag(value);
      return;
    }
    if (put_as<std::uint8_t>(0xcc, value) || put_as<std::uint16_t>(0xcd, value) ||
        put_as<std::uint32_t>(0xce, value) || put_as<std::uint64_t>(0xcf, value) ||
        put_as<std::int8_t>(0xd0, value) || put_as<std::int16_t>(0xd1, value) ||
        put_as<std::int32_t>(0xd2, value))
      return;
    put_as<std::int64_t>(0xd3, value);
  }

  void pack_number(double number) {
    if (static_cast<double>(truncated(number)) == number) {
      pack_integer(truncated(number));
      return;
    }
    if (const auto narrow = static_cast<float>(number); narrow == number) {
      put_tag(0xca);
      out_.put(std::bit_cast<std::uint32_t>(narrow));
    } else {
      put_tag(0xcb);
      out_.put(std::bit_cast<std::uint64_t>(number));
    }
  }

  void pack_table(int depth) {
    luaL_checkstack(state_, 4, "in function pack");
    int count = 0;
    double highest = 0;
    for (lua_pushnil(state_); lua_next(state_, -2) != 0; lua_pop(state_, 1), ++count)
      highest = std::max(highest, array_index_at(state_, -2).value_or(HUGE_VAL));
    const bool is_array = highest == count;
    if (count < 16) {
      put_tag((is_array ? 0x90 : 0x80) | count);
    } else {
      put_long_size(is_array ? 0xdc : 0xde, count);
    }
    if (is_array) {
      for (int i = 1; i <= count; ++i) {
        lua_rawgeti(state_, -1, i);
        pack(depth);
      }
      return;
    }
    for (lua_pushnil(state_); lua_next(state_, -2) != 0;) {
      lua_pushvalue(state_, -2);
      pack(depth);
      pack(depth);
    }
  }

  lua_State* state_;
  Budget& budget_;
  Buffer out_;
};

class Unpacker {
 public:
  Unpacker(lua_State* state, ByteView bytes)
      : state_(state), budget_(Budget::of(state)), in_(bytes) {}

  [[nodiscard]] ByteView rest() const { return in_.rest(); }

  void push_value(int depth) {
    budget_.check_time(state_);
    if (depth > unpack_depth_max) fail(state_, "Too many nested data structures in input.");
    luaL_checkstack(state_, 3,
                    "too many return values at once; use unpack_one or unpack_limit instead.");
    push_tagged(in_.get<std::uint8_t>(), depth);
    if (!in_.ok()) fail(state_, "Missing bytes in input.");
  }

 private:
  template <typename T>
  void push_integer() {
    lua_pushnumber(state_, static_cast<double>(in_.get<T>()));
  }

  void push_tagged(std::uint8_t tag, int depth) {
    if (tag < 0x80 || tag >= 0xe0) {
      lua_pushnumber(state_, static_cast<std::int8_t>(tag));
    } else if (tag < 0x90) {
      push_map(tag & 0x0f, depth);
    } else if (tag < 0xa0) {
      push_array(tag & 0x0f, depth);
    } else if (tag < 0xc0) {
      push_text(state_, in_.take(tag & 0x1f));
    } else {
      push_by_type(tag, depth);
    }
  }

  void push_by_type(std::uint8_t tag, int depth) {
    switch (tag) {
      case 0xc0: lua_pushnil(state_); break;
      case 0xc2:
      case 0xc3: lua_pushboolean(state_, tag & 1); break;
      case 0xca: push_real(std::bit_cast<float>(in_.get<std::uint32_t>())); break;
      case 0xcb: push_real(std::bit_cast<double>(in_.get<std::uint64_t>())); break;
      case 0xcc: push_integer<std::uint8_t>(); break;
      case 0xcd: push_integer<std::uint16_t>(); break;
      case 0xce: push_integer<std::uint32_t>(); break;
      case 0xcf: push_integer<std::uint64_t>(); break;
      case 0xd0: push_integer<std::int8_t>(); break;
      case 0xd1: push_integer<std::int16_t>(); break;
      case 0xd2: push_integer<std::int32_t>(); break;
      case 0xd3: push_integer<std::int64_t>(); break;
      case 0xd9: push_text(state_, in_.take(in_.get<std::uint8_t>())); break;
      case 0xda: push_text(state_, in_.take(in_.get<std::uint16_t>())); break;
      case 0xdb: push_text(state_, in_.take(in_.get<std::uint32_t>())); break;
      case 0xdc: push_array(in_.get<std::uint16_t>(), depth); break;
      case 0xdd: push_array(in_.get<std::uint32_t>(), depth); break;
      case 0xde: push_map(in_.get<std::uint16_t>(), depth); break;
      case 0xdf: push_map(in_.get<std::uint32_t>(), depth); break;
      default: fail(state_, "Bad data format in input.");
    }
  }

  void push_real(double number) { lua_pushnumber(state_, number); }

  void push_array(std::uint32_t count, int depth) {
    lua_newtable(state_);
    for (std::uint32_t i = 0; i < count; ++i) {
      push_value(depth + 1);
      lua_rawseti(state_, -2, static_cast<int>(i + 1));
    }
  }

  void push_map(std::uint32_t count, int depth) {
    lua_newtable(state_);
    for (std::uint32_t i = 0; i < count; ++i) {
      push_value(depth + 1);
      push_value(depth + 1);
      lua_rawset(state_, -3);
    }
  }

  lua_State* state_;
  Budget& budget_;
  ByteReader in_;
};

int cmsgpack_pack(lua_State* state) {
  const int count = lua_gettop(state);
  if (count == 0) return luaL_argerror(state, 0, "MessagePack pack needs input.");
  Packer packer(state);
  for (int i = 1; i <= count; ++i) {
    lua_pushvalue(state, i);
    packer.pack(0);
  }
  push_text(state, packer.bytes());
  return 1;
}

/// Returns where the next value starts, or -1, and then the values. With neither a limit nor an
/// offset it returns only the values.
int unpack_values(lua_State* state, lua_Integer limit, lua_Integer offset) {
  const ByteView bytes = text_argument(state, 1);
  if (limit < 0 || offset < 0)
    fail(state, fmt::format("Invalid request to unpack with offset of {} and limit of {}.", offset,
                            bytes.size()));
  if (offset > std::ssize(bytes))
    fail(state, fmt::format("Start offset {} greater than input length {}.", offset, bytes.size()));
  const bool takes_all = limit == 0 && offset == 0;
  lua_settop(state, 1);
  Unpacker unpacker(state, bytes.substr(offset));
  int count = 0;
  for (; !unpacker.rest().empty() && (takes_all || count < limit); ++count) unpacker.push_value(0);
  if (takes_all) return count;
  const ByteView rest = unpacker.rest();
  lua_pushinteger(state, rest.empty() ? -1 : std::ssize(bytes) - std::ssize(rest));
  lua_insert(state, 2);
  return count + 1;
}

int cmsgpack_unpack(lua_State* state) { return unpack_values(state, 0, 0); }

int cmsgpack_unpack_one(lua_State* state) {
  return unpack_values(state, 1, luaL_optinteger(state, 2, 0));
}

int cmsgpack_unpack_limit(lua_State* state) {
  const lua_Integer limit = luaL_checkinteger(state, 2);
  return unpack_values(state, limit, luaL_optinteger(state, 3, 0));
}

}  // namespace

void push_cmsgpack(lua_State* state) {
  lua_newtable(state);
  add_functions(state, {{"pack", cmsgpack_pack},
                        {"unpack", cmsgpack_unpack},
                        {"unpack_one", cmsgpack_unpack_one},
                        {"unpack_limit", cmsgpack_unpack_limit}});
}

}  // namespace koine::redis::lua
