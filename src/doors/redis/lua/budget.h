#pragma once

#include "base/time_limit.h"
#include "doors/redis/lua/stack.h"

namespace koine::redis::lua {

/// The time and memory that the running script may still use. Once its time is up, every
/// instruction, call and allocation fails, so catching the error gains a script nothing.
class Budget {
 public:
  /// While one lives no allocation fails.
  class Waiver {
   public:
    explicit Waiver(Budget& budget) : budget_(budget) { budget_.is_waived_ = true; }
    Waiver(const Waiver&) = delete;
    Waiver& operator=(const Waiver&) = delete;
    ~Waiver() { budget_.is_waived_ = false; }

   private:
    Budget& budget_;
  };

  /// A new Lua state that draws on this budget, which must outlive it.
  [[nodiscard]] lua_State* new_state();
  [[nodiscard]] static Budget& of(lua_State* state);

  /// Between `open` and `close`, the state may grow by `memory` bytes.
  void open(Duration time, std::size_t memory);
  void close();
  [[nodiscard]] TimeLimit& time() { return time_; }

  /// Raises an error if time is up. Every loop of ours that a script can make long calls it.
  void check_time(lua_State* state);
  /// The same, and also if `size` bytes that are held outside Lua would not fit.
  void check_room(lua_State* state, std::size_t size);

  [[nodiscard]] bool has_timed_out() const { return has_timed_out_; }
  [[nodiscard]] std::size_t memory_used() const { return memory_used_; }
  /// Differs for each `open`, so that a library can tell when to forget its settings.
  [[nodiscard]] std::uint64_t run() const { return run_; }

 private:
  static void* reallocate(void* self, void* block, std::size_t old_size, std::size_t new_size);
  bool is_late();
  [[nodiscard]] bool fits(std::size_t size) const { return memory_used_ + size <= memory_max_; }

  TimeLimit time_{Duration::max()};
  std::size_t memory_max_ = SIZE_MAX;
  std::size_t memory_used_ = 0;
  std::uint64_t run_ = 0;
  bool has_timed_out_ = false;
  bool is_waived_ = false;
};

}  // namespace koine::redis::lua
