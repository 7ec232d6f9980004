#pragma once

#include <array>
#include <bitset>
#include <span>

#include "doors/redis/lua/stack.h"

namespace koine::redis::lua {

/// A Lua 5.1 pattern as a row of steps. Patterns have no alternatives, so each step is taken once
/// on the way to a match, and a capture is simply a pair of steps.
class Pattern {
 public:
  using ByteSet = std::bitset<256>;

  struct Step {
    enum class Kind : std::uint8_t {
      One,
      Optional,
      Longest,
      Shortest,
      /// The edge of a capture, or the end of the pattern.
      Mark,
      AtEnd,
      Balanced,
      Frontier,
      Repeat,
      /// Lua complains of a malformed pattern only when matching gets that far.
      Fault,
    };

    Kind kind = Kind::Mark;
    ByteSet bytes;
    /// The two brackets, the capture's digit, or the complaint.
    std::string_view text;
    /// Where it begins in the subject, while matching.
    std::size_t at = 0;
  };

  struct Capture {
    const Step* first = nullptr;
    /// Null if its bracket is never closed, and `first` if it captures a position.
    const Step* last = nullptr;
  };

  /// Pushes the memory of the steps, which must stay on the stack, so that it counts against the
  /// script's budget.
  Pattern(lua_State* state, std::string_view text);

  [[nodiscard]] std::span<Step> steps() const { return {steps_, step_count_}; }
  [[nodiscard]] std::span<const Capture> captures() const {
    return {captures_.data(), capture_count_};
  }

 private:
  void read_step();
  void read_bracket(char bracket);
  /// False if the escape is only a byte or a class of bytes.
  bool read_special_escape();
  ByteSet read_bytes();
  ByteSet read_set();
  char take();
  bool take_if(char wanted);
  const Step& add(Step::Kind kind, ByteSet bytes = {}, std::string_view text = {});
  void complain(std::string_view complaint);

  lua_State* state_;
  std::string_view rest_;
  Step* steps_ = nullptr;
  std::size_t step_count_ = 0;
  std::array<Capture, LUA_MAXCAPTURES> captures_;
  std::size_t capture_count_ = 0;
};

}  // namespace koine::redis::lua
