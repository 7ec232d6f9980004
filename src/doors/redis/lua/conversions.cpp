#include "doors/redis/lua/conversions.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <string>

#include "base/byte_reader.h"
#include "base/text.h"
#include "doors/redis/lua/budget.h"

namespace koine::redis::lua {
namespace {

constexpr int result_depth_max = 1000;

/// Replaces the value at the top of the stack with `{[name] = value}`.
void wrap_in_table(lua_State* state, const char* name) {
  lua_createtable(state, 0, 1);
  lua_insert(state, -2);
  lua_setfield(state, -2, name);
}

class ReplyReader {
 public:
  ReplyReader(lua_State* state, ByteView reply) : state_(state), in_(reply) {}

  void push_value() {
    luaL_checkstack(state_, 4, "a reply is nested too deeply");
    const char marker = in_.get<char>();
    const std::string_view line = take(in_.rest().find('\r'));
    switch (marker) {
      case '-': push_error(state_, line); break;
      case '_': lua_pushnil(state_); break;
      case '#': lua_pushboolean(state_, line == "t" ? 1 : 0); break;
      case '+':
      case '(':
        push_text(state_, line);
        wrap_in_table(state_, marker == '+' ? "ok" : "big_number");
        break;
      case ',':
        lua_pushnumber(state_, std::strtod(line.data(), nullptr));
        wrap_in_table(state_, "double");
        break;
      default: push_numbered(marker, parse_integer<std::int64_t>(line).value_or(0)); break;
    }
  }

 private:
  ByteView take(std::size_t size) {
    const ByteView taken = in_.take(size);
    in_.take(2);
    KOINE_CHECK(in_.ok());
    return taken;
  }

  void push_numbered(char marker, std::int64_t number) {
    if (marker == ':') {
      lua_pushnumber(state_, static_cast<double>(number));
    } else if (number < 0) {
      lua_pushboolean(state_, 0);
    } else if (marker == '$') {
      push_text(state_, take(number));
    } else if (marker == '=') {
      push_verbatim(take(number));
    } else {
      push_collection(marker, number);
    }
  }

  void push_collection(char marker, std::int64_t number) {
    const bool is_keyed = marker == '%' || marker == '~';
    lua_createtable(state_, is_keyed ? 0 : static_cast<int>(number), 0);
    for (int i = 1; i <= number; ++i) {
      push_value();
      if (!is_keyed) {
        lua_rawseti(state_, -2, i);
        continue;
      }
      marker == '%' ? push_value() : lua_pushboolean(state_, 1);
      lua_rawset(state_, -3);
    }
    if (is_keyed) wrap_in_table(state_, marker == '%' ? "map" : "set");
  }

  void push_verbatim(std::string_view text) {
    push_text(state_, text.substr(0, 3));
    wrap_in_table(state_, "format");
    push_text(state_, text.substr(4));
    lua_setfield(state_, -2, "string");
    wrap_in_table(state_, "verbatim_string");
  }

  lua_State* state_;
  ByteReader in_;
};

/// Looks at tables raw, so no code of the script runs while its reply is half written.
class ResultWriter {
 public:
  ResultWriter(lua_State* state, resp::Protocol script_protocol, resp::Reply& reply)
      : state_(state),
        budget_(Budget::of(state)),
        has_booleans_(script_protocol == resp::Protocol::Resp3),
        reply_(reply),
        start_(reply.mark()) {}

  /// Pops the value at the top of the stack.
  void write_value(int depth) {
    budget_.check_room(state_, reply_.mark() - start_);
    const int below = lua_gettop(state_) - 1;
    switch (lua_type(state_, -1)) {
      case LUA_TSTRING: reply_.bulk(text_at(state_, -1)); break;
      case LUA_TNUMBER: reply_.integer(truncated(lua_tonumber(state_, -1))); break;
      case LUA_TBOOLEAN: write_boolean(lua_toboolean(state_, -1) != 0); break;
      case LUA_TTABLE: write_table(depth + 1); break;
      default: reply_.null();
    }
    lua_settop(state_, below);
  }

 private:
  /// Pushes the field of the table at `index`, if it is of that type.
  bool push_field(const char* name, int type, int index = -1) {
    lua_pushstring(state_, name);
    lua_rawget(state_, index - 1);
    if (lua_type(state_, -1) == type) return true;
    lua_pop(state_, 1);
    return false;
  }

  void write_boolean(bool value) {
    if (has_booleans_ && reply_.is_resp3()) {
      reply_.raw(value ? "#t\r\n" : "#f\r\n");
      return;
    }
    if (has_booleans_ || value) {
      reply_.integer(value ? 1 : 0);
      return;
    }
    reply_.null();
  }

  void write_table(int depth) {
    if (depth > result_depth_max || lua_checkstack(state_, 6) == 0)
      fail(state_, "reached lua stack limit");
    if (push_field("err", LUA_TSTRING)) {
      reply_.error(lua_tostring(state_, -1));
    } else if (push_field("ok", LUA_TSTRING)) {
      reply_.status(lua_tostring(state_, -1));
    } else if (push_field("double", LUA_TNUMBER)) {
      reply_.real(lua_tonumber(state_, -1));
    } else if (push_field("big_number", LUA_TSTRING)) {
      write_big_number();
    } else if (push_field("map", LUA_TTABLE)) {
      write_keyed(true, depth);
    } else if (push_field("set", LUA_TTABLE)) {
      write_keyed(false, depth);
    } else if (!write_if_verbatim()) {
      write_array(depth);
    }
  }

  void write_array(int depth) {
    int count = 0;
    for (lua_rawgeti(state_, -1, 1); !lua_isnil(state_, -1); lua_rawgeti(state_, -1, ++count + 1))
      lua_pop(state_, 1);
    lua_pop(state_, 1);
    reply_.array(count);
    for (int i = 1; i <= count; ++i) {
      lua_rawgeti(state_, -1, i);
      write_value(depth);
    }
  }

  void write_big_number() {
    std::string digits(text_at(state_, -1));
    std::ranges::replace_if(digits, [](char byte) { return byte == '\r' || byte == '\n'; }, ' ');
    reply_.is_resp3() ? reply_.raw(fmt::format("({}\r\n", digits)) : reply_.bulk(digits);
  }

  bool write_if_verbatim() {
    const int top = lua_gettop(state_);
    if (!push_field("verbatim_string", LUA_TTABLE) || !push_field("format", LUA_TSTRING) ||
        !push_field("string", LUA_TSTRING, -2)) {
      lua_settop(state_, top);
      return false;
    }
    const std::string_view text = text_at(state_, -1);
    if (reply_.is_resp3()) {
      std::string kind = lua_tostring(state_, -2);
      kind.resize(3, ' ');
      reply_.raw(fmt::format("={}\r\n{}:{}\r\n", text.size() + 4, kind, text));
    } else {
      reply_.bulk(text);
    }
    return true;
  }

  void write_keyed(bool has_values, int depth) {
    std::size_t count = 0;
    for (lua_pushnil(state_); lua_next(state_, -2) != 0; lua_pop(state_, 1)) ++count;
    has_values ? reply_.map(count) : reply_.set(count);
    for (lua_pushnil(state_); lua_next(state_, -2) != 0; --count) {
      lua_pushvalue(state_, -2);
      write_value(depth);
      has_values ? write_value(depth) : lua_pop(state_, 1);
    }
    if (count != 0) fail(state_, "a weak table lost entries while it was being returned");
  }

  lua_State* state_;
  Budget& budget_;
  const bool has_booleans_;
  resp::Reply& reply_;
  const std::size_t start_;
};

}  // namespace

void push_reply(lua_State* state, ByteView reply) { ReplyReader(state, reply).push_value(); }

void push_error(lua_State* state, std::string_view text) {
  text = text.substr(0, text.find_last_not_of("\r\n") + 1);
  push_text(state, text.find(' ') == std::string_view::npos ? "ERR " : "");
  push_text(state, text);
  lua_concat(state, 2);
  wrap_in_table(state, "err");
}

void write_result(lua_State* state, resp::Protocol script_protocol, resp::Reply& reply) {
  ResultWriter(state, script_protocol, reply).write_value(0);
}

}  // namespace koine::redis::lua
