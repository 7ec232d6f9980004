#include "doors/redis/lua/budget.h"

#include <cstdlib>

#include "base/check.h"

namespace koine::redis::lua {
namespace {

// Few, because one instruction can compare two huge strings.
constexpr int instructions_per_check = 16;

void on_progress(lua_State* state, lua_Debug*) { Budget::of(state).check_time(state); }

}  // namespace

lua_State* Budget::new_state() {
  lua_State* const state = lua_newstate(reallocate, this);
  KOINE_CHECK(state != nullptr);
  // Coroutines inherit the hook.
  lua_sethook(state, on_progress, LUA_MASKCALL | LUA_MASKCOUNT, instructions_per_check);
  return state;
}

Budget& Budget::of(lua_State* state) {
  void* self = nullptr;
  lua_getallocf(state, &self);
  return *static_cast<Budget*>(self);
}

void Budget::open(Duration time, std::size_t memory) {
  time_ = TimeLimit(time);
  memory_max_ = memory_used_ + memory;
  ++run_;
}

void Budget::close() {
  time_ = TimeLimit(Duration::max());
  memory_max_ = SIZE_MAX;
  has_timed_out_ = false;
}

void Budget::check_time(lua_State* state) {
  if (is_late()) fail(state, "out of time");
}

void Budget::check_room(lua_State* state, std::size_t size) {
  check_time(state);
  if (!fits(size)) fail(state, "not enough memory");
}

bool Budget::is_late() {
  has_timed_out_ = has_timed_out_ || time_.is_up();
  return has_timed_out_;
}

void* Budget::reallocate(void* self, void* block, std::size_t old_size, std::size_t new_size) {
  Budget& budget = *static_cast<Budget*>(self);
  if (new_size == 0) {
    std::free(block);
    budget.memory_used_ -= old_size;
    return nullptr;
  }
  if (new_size > old_size && !budget.is_waived_ &&
      (!budget.fits(new_size - old_size) || budget.is_late())) {
    return nullptr;
  }
  void* const moved = std::realloc(block, new_size);
  if (moved != nullptr) budget.memory_used_ += new_size - old_size;
  return moved;
}

}  // namespace koine::redis::lua
