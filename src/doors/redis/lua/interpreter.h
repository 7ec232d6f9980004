#pragma once

#include <string>

#include "base/result.h"
#include "doors/redis/lua/budget.h"
#include "doors/redis/lua/redis_library.h"

namespace koine::redis::lua {

struct Limits {
  Duration time = std::chrono::seconds(2);
  /// With the garbage that has not been collected yet.
  std::size_t memory = 128 * mebibyte;
};

/// Compiles and runs scripts, one at a time. No script leaves anything that a later one can see.
class Interpreter {
 public:
  /// A compiled script, until it is released.
  using Function = int;

  struct Invocation {
    Function function = 0;
    /// For error messages.
    std::string_view name;
    resp::Arguments keys;
    resp::Arguments arguments;
  };

  /// `seed` is for `math.random`.
  Interpreter(Limits limits, std::uint64_t seed);
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;
  ~Interpreter();

  Result<Function> compile(std::string_view source);
  void release(Function function);

  /// Writes one reply: what the script returned, or why it failed.
  void run(const Invocation& invocation, const RunCommand& run_command, resp::Reply& reply);
  /// That of the script that is running.
  [[nodiscard]] TimeLimit& time_limit() { return budget_.time(); }

 private:
  /// Runs `work`, and gives the text of the error that ended it, if one did.
  template <typename Work>
  std::optional<std::string> protect(Work work);
  template <typename Work>
  std::optional<std::string> within_limits(Work work);
  void tidy();

  const Limits limits_;
  Budget budget_;
  Conversation conversation_;
  lua_State* const state_;
  std::size_t memory_after_collecting_ = 0;
};

}  // namespace koine::redis::lua
