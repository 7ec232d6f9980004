#include <array>
#include <cmath>
#include <cstdlib>
#include <new>
#include <random>

#include "doors/redis/lua/budget.h"
#include "doors/redis/lua/libraries.h"

namespace koine::redis::lua {
namespace {

/// POSIX's 48-bit generator, so that a seed gives the numbers that it gives in Redis.
struct Generator {
  std::mt19937_64 seeds;
  std::uint64_t run = 0;
  std::array<unsigned short, 3> words{};

  void seed(std::uint64_t value) {
    words = {0x330e, static_cast<unsigned short>(value), static_cast<unsigned short>(value >> 16)};
  }
};

Generator& generator_of(lua_State* state) {
  auto& generator = *static_cast<Generator*>(lua_touserdata(state, lua_upvalueindex(1)));
  const std::uint64_t run = Budget::of(state).run();
  if (std::exchange(generator.run, run) != run) generator.seed(generator.seeds());
  return generator;
}

int math_random(lua_State* state) {
  constexpr long range = INT32_MAX;
  const double fraction =
      static_cast<double>(nrand48(generator_of(state).words.data()) % range) / range;
  const int count = lua_gettop(state);
  if (count > 2) fail(state, "wrong number of arguments");
  if (count == 0) {
    lua_pushnumber(state, fraction);
    return 1;
  }
  const double low = count == 2 ? luaL_checkint(state, 1) : 1;
  const double high = luaL_checkint(state, count);
  luaL_argcheck(state, low <= high, count, "interval is empty");
  lua_pushnumber(state, std::floor(fraction * (high - low + 1)) + low);
  return 1;
}

int math_randomseed(lua_State* state) {
  generator_of(state).seed(luaL_checkinteger(state, 1));
  return 0;
}

}  // namespace

void add_random_functions(lua_State* state, std::uint64_t seed) {
  new (lua_newuserdata(state, sizeof(Generator))) Generator{.seeds = std::mt19937_64(seed)};
  lua_pushvalue(state, -1);
  lua_pushcclosure(state, math_random, 1);
  lua_setfield(state, -3, "random");
  lua_pushcclosure(state, math_randomseed, 1);
  lua_setfield(state, -2, "randomseed");
}

}  // namespace koine::redis::lua
