#pragma once

#include <list>
#include <string>

#include "base/string_map.h"
#include "doors/redis/lua/interpreter.h"
#include "doors/redis/refusal.h"

namespace koine::redis {

/// One host's interpreter and the scripts that it has compiled. When there are too many, it forgets
/// the least recently used: first those that came only with EVAL, whose clients have their text.
class Scripts {
 public:
  static constexpr std::size_t size_max = mebibyte;
  static constexpr std::size_t total_size_max = 16 * mebibyte;
  static constexpr std::size_t count_max = 10'000;

  enum class Source : std::uint8_t { Eval, Load };
  /// What its first line declares, if that is `#!lua`.
  enum class Access : std::uint8_t { Unstated, Reads, Writes };

  struct Script {
    std::string digest;
    lua::Interpreter::Function function = 0;
    std::size_t size = 0;
    Access access = Access::Unstated;
    Source source = Source::Eval;
  };

  Scripts(lua::Limits limits, std::uint64_t seed) : interpreter_(limits, seed) {}

  // A script lasts until the next `add`.

  Parsed<const Script*> add(ByteView text, Source source);
  /// By its digest in any case. Null if there is none.
  const Script* find(std::string_view digest);

  [[nodiscard]] lua::Interpreter& interpreter() { return interpreter_; }

 private:
  using Line = std::list<Script>;

  Line& line_of(Source source) { return source == Source::Eval ? evaluated_ : loaded_; }
  void make_room(std::size_t size);

  lua::Interpreter interpreter_;
  /// Least recently used first.
  Line evaluated_;
  Line loaded_;
  StringMap<Line::iterator> by_digest_;
  std::size_t total_size_ = 0;
};

}  // namespace koine::redis
