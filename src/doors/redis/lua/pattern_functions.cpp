#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "doors/redis/lua/budget.h"
#include "doors/redis/lua/libraries.h"
#include "doors/redis/lua/matcher.h"

namespace koine::redis::lua {
namespace {

/// The arguments of `find` and `match`.
struct Search {
  explicit Search(lua_State* state)
      : subject(text_argument(state, 1)), pattern(text_argument(state, 2)) {
    const lua_Integer size = std::ssize(subject);
    const lua_Integer position = luaL_optinteger(state, 3, 1);
    start = std::clamp<lua_Integer>(position < 0 ? size + position : position - 1, 0, size);
  }

  std::string_view subject;
  std::string_view pattern;
  std::size_t start = 0;
};

int return_nil(lua_State* state) {
  lua_pushnil(state);
  return 1;
}

int find_plain(lua_State* state, const Search& search) {
  const std::string_view rest = search.subject.substr(search.start);
  // Unlike std::string_view::find, this takes linear time.
  const auto* found = static_cast<const char*>(
      memmem(rest.data(), rest.size(), search.pattern.data(), search.pattern.size()));
  if (found == nullptr) return return_nil(state);
  const std::size_t begin = found - search.subject.data();
  push_size(state, begin + 1);
  push_size(state, begin + search.pattern.size());
  return 2;
}

int string_find(lua_State* state) {
  const Search search(state);
  const std::size_t special = search.pattern.find_first_of("$%(*+-.?[^");
  if (lua_toboolean(state, 4) != 0 || special >= search.pattern.find('\0')) {
    return find_plain(state, search);
  }
  Matcher matcher(state, search.subject, search.pattern, search.start, true);
  if (!matcher.find_next()) return return_nil(state);
  push_size(state, matcher.begin() + 1);
  push_size(state, matcher.end());
  return matcher.has_captures() ? 2 + matcher.push_captures() : 2;
}

int string_match(lua_State* state) {
  const Search search(state);
  Matcher matcher(state, search.subject, search.pattern, search.start, true);
  return matcher.find_next() ? matcher.push_captures() : return_nil(state);
}

/// Its upvalues are the subject, the pattern and where to go on.
int next_match(lua_State* state) {
  lua_settop(state, 0);
  Matcher matcher(state, text_at(state, lua_upvalueindex(1)), text_at(state, lua_upvalueindex(2)),
                  lua_tointeger(state, lua_upvalueindex(3)), false);
  if (!matcher.find_next()) return 0;
  push_size(state, matcher.resumes_at());
  lua_replace(state, lua_upvalueindex(3));
  return matcher.push_captures();
}

int string_gmatch(lua_State* state) {
  text_argument(state, 1);
  text_argument(state, 2);
  lua_settop(state, 2);
  push_size(state, 0);
  lua_pushcclosure(state, next_match, 3);
  return 1;
}

/// What `gsub` has made so far. Its third argument says what replaces a match.
class Substitution {
 public:
  explicit Substitution(lua_State* state) : state_(state) { luaL_buffinit(state, &out_); }

  void add(std::string_view text) { luaL_addlstring(&out_, text.data(), text.size()); }
  void push() { luaL_pushresult(&out_); }

  void replace(const Matcher& match) {
    if (lua_isstring(state_, 3) != 0) {
      expand(text_at(state_, 3), match);
      return;
    }
    if (lua_istable(state_, 3)) {
      match.push_capture(0);
      lua_gettable(state_, 3);
    } else {
      lua_pushvalue(state_, 3);
      lua_call(state_, match.push_captures(), 1);
    }
    if (lua_isstring(state_, -1) != 0) {
      luaL_addvalue(&out_);
      return;
    }
    if (lua_toboolean(state_, -1) != 0) {
      fail(state_, fmt::format("invalid replacement value (a {})", luaL_typename(state_, -1)));
    }
    lua_pop(state_, 1);
    add(match.text());
  }

 private:
  /// A `%` at its end escapes the zero byte that follows it.
  void expand(std::string_view rest, const Matcher& match) {
    for (std::size_t mark = rest.find('%'); mark != std::string_view::npos; mark = rest.find('%')) {
      Budget::of(state_).check_time(state_);
      add(rest.substr(0, mark));
      const char letter = mark + 1 < rest.size() ? rest[mark + 1] : '\0';
      rest.remove_prefix(std::min(mark + 2, rest.size()));
      if (letter >= '1' && letter <= '9') {
        match.push_capture(letter - '1');
        luaL_addvalue(&out_);
      } else {
        add(letter == '0' ? match.text() : std::string_view(&letter, 1));
      }
    }
    add(rest);
  }

  lua_State* state_;
  luaL_Buffer out_{};
};

int string_gsub(lua_State* state) {
  const std::string_view subject = text_argument(state, 1);
  const std::string_view pattern = text_argument(state, 2);
  const lua_Integer count_max = luaL_optinteger(state, 4, INT32_MAX);
  luaL_argcheck(state, lua_isstring(state, 3) || lua_isfunction(state, 3) || lua_istable(state, 3),
                3, "string/function/table expected");
  luaL_checkstack(state, LUA_MINSTACK * 2, "too many nested calls");
  Matcher matcher(state, subject, pattern, 0, true);
  Substitution out(state);
  lua_Integer count = 0;
  std::size_t copied = 0;
  for (; count < count_max && matcher.find_next(); ++count) {
    out.add(subject.substr(copied, matcher.begin() - copied));
    out.replace(matcher);
    copied = matcher.end();
  }
  out.add(subject.substr(copied));
  out.push();
  lua_pushinteger(state, count);
  return 2;
}

}  // namespace

void add_pattern_functions(lua_State* state) {
  add_functions(state, {{"find", string_find},
                        {"match", string_match},
                        {"gmatch", string_gmatch},
                        {"gfind", string_gmatch},
                        {"gsub", string_gsub}});
}

}  // namespace koine::redis::lua
