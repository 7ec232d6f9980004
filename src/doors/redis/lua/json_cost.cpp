#include <fmt/core.h>

#include <algorithm>

#include "doors/redis/lua/budget.h"
#include "doors/redis/lua/json.h"

namespace koine::redis::lua {
namespace {

/// More than any number's text. The surplus stands for the time that spelling it takes.
constexpr std::size_t json_number_cost = 128;
constexpr std::size_t json_value_cost = 8;
constexpr std::size_t json_escape_size = 6;
/// cjson's buffer doubles, and its size is an `int`.
constexpr std::size_t json_buffer_size_max = gibibyte / 2;

class JsonCost {
 public:
  JsonCost(lua_State* state, const JsonSettings& settings) : state_(state), settings_(settings) {}

  void add_value(int index, int depth) {
    charge(json_value_cost);
    switch (lua_type(state_, index)) {
      case LUA_TNUMBER: charge(json_number_cost); break;
      case LUA_TSTRING: add_string(text_at(state_, index)); break;
      // One that is a key is refused unread.
      case LUA_TTABLE:
        if (index == -1) add_table(depth + 1);
        break;
      default: return;
    }
  }

 private:
  void charge(std::size_t size, std::size_t reserved = 0) {
    cost_ += size;
    if (cost_ + reserved > json_buffer_size_max) fail(state_, "not enough memory");
    Budget::of(state_).check_room(state_, cost_);
  }

  void add_string(std::string_view text) {
    std::size_t size = text.size();
    for (const unsigned char byte : text) {
      size += byte < 0x20 || byte == 0x7f ? json_escape_size - 1 : 0;
      size += byte == '"' || byte == '\\' || byte == '/' ? 1 : 0;
    }
    charge(size, text.size() * json_escape_size);
  }

  void add_table(int depth) {
    if (depth > settings_.encode_depth_max || lua_checkstack(state_, 4) == 0) {
      fail(state_, fmt::format("Cannot serialise, excessive nesting ({})", depth));
    }
    double count = 0;
    double highest = 0;
    for (lua_pushnil(state_); lua_next(state_, -2) != 0; lua_pop(state_, 1)) {
      const std::optional<double> index = array_index_at(state_, -2);
      highest = std::max(highest, index.value_or(0));
      if (index != ++count) add_value(-2, depth);
      add_value(-1, depth);
    }
    // The holes of an array are written too, unless there are too many.
    const double longest = settings_.sparse_ratio == 0
                               ? INT32_MAX
                               : std::max(count * settings_.sparse_ratio,
                                          static_cast<double>(settings_.sparse_size_safe));
    charge(json_value_cost * static_cast<std::size_t>(std::min(highest, longest)));
  }

  lua_State* state_;
  const JsonSettings& settings_;
  std::size_t cost_ = 0;
};

}  // namespace

void check_json_cost(lua_State* state, const JsonSettings& settings) {
  JsonCost(state, settings).add_value(-1, 0);
}

}  // namespace koine::redis::lua
