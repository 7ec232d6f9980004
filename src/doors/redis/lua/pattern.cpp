#include "doors/redis/lua/pattern.h"

#include <locale>
#include <new>

#include "doors/redis/lua/budget.h"

namespace koine::redis::lua {
namespace {

using StepKind = Pattern::Step::Kind;

Pattern::ByteSet only(char byte) {
  return Pattern::ByteSet().set(static_cast<unsigned char>(byte));
}

/// What `%` and each byte after it stand for.
std::array<Pattern::ByteSet, 256> make_escapes() {
  using Type = std::ctype_base;
  constexpr auto classes = std::to_array<std::pair<unsigned char, Type::mask>>({
      {'a', Type::alpha},
      {'c', Type::cntrl},
      {'d', Type::digit},
      {'l', Type::lower},
      {'p', Type::punct},
      {'s', Type::space},
      {'u', Type::upper},
      {'w', Type::alnum},
      {'x', Type::xdigit},
      {'z', 0},
  });
  std::array<Pattern::ByteSet, 256> escapes;
  for (std::size_t byte = 0; byte < escapes.size(); ++byte) escapes[byte].set(byte);
  for (const auto& [letter, mask] : classes) {
    for (std::size_t byte = 0; byte < escapes.size(); ++byte) {
      escapes[letter][byte] =
          letter == 'z' ? byte == 0 : (std::ctype<char>::classic_table()[byte] & mask) != 0;
    }
    escapes[letter - 'a' + 'A'] = ~escapes[letter];
  }
  return escapes;
}

const Pattern::ByteSet& escaped(char byte) {
  static const auto escapes = make_escapes();
  return escapes[static_cast<unsigned char>(byte)];
}

Pattern::ByteSet bytes_between(unsigned char low, unsigned char high) {
  const Pattern::ByteSet all = Pattern::ByteSet().set();
  return (all << low) & (all >> (255 - high));
}

}  // namespace

// In Lua 5.1 a zero byte ends a pattern.
Pattern::Pattern(lua_State* state, std::string_view text)
    : state_(state),
      rest_(text.substr(0, text.find('\0'))),
      steps_(static_cast<Step*>(lua_newuserdata(state, (rest_.size() + 3) * sizeof(Step)))) {
  while (!rest_.empty()) read_step();
  add(StepKind::Mark);
}

void Pattern::read_step() {
  if (rest_ == "$") {
    take();
    add(StepKind::AtEnd);
  } else if (rest_[0] == '(' || rest_[0] == ')') {
    read_bracket(take());
  } else if (!read_special_escape()) {
    const ByteSet bytes = read_bytes();
    if (take_if('+')) {
      add(StepKind::One, bytes);
      add(StepKind::Longest, bytes);
    } else if (take_if('*')) {
      add(StepKind::Longest, bytes);
    } else if (take_if('-')) {
      add(StepKind::Shortest, bytes);
    } else {
      add(take_if('?') ? StepKind::Optional : StepKind::One, bytes);
    }
  }
}

void Pattern::read_bracket(char bracket) {
  if (bracket == '(') {
    if (capture_count_ == captures_.size()) {
      complain("too many captures");
      return;
    }
    const Step* mark = &add(StepKind::Mark);
    captures_[capture_count_++] = {mark, take_if(')') ? mark : nullptr};
    return;
  }
  std::size_t count = capture_count_;
  while (count > 0 && captures_[count - 1].last != nullptr) --count;
  if (count == 0) {
    complain("invalid pattern capture");
    return;
  }
  captures_[count - 1].last = &add(StepKind::Mark);
}

bool Pattern::read_special_escape() {
  if (rest_.size() < 2 || rest_[0] != '%') return false;
  const std::string_view name = rest_.substr(1, 1);
  if (name.find_first_of("bf0123456789") == std::string_view::npos) return false;
  rest_.remove_prefix(2);
  if (name == "f" && !take_if('[')) {
    complain("missing '[' after '%f' in pattern");
  } else if (name == "f") {
    add(StepKind::Frontier, read_set());
  } else if (name == "b" && rest_.size() < 2) {
    complain("unbalanced pattern");
  } else if (name == "b") {
    add(StepKind::Balanced, {}, rest_.substr(0, 2));
    rest_.remove_prefix(2);
  } else if (const auto number = static_cast<std::size_t>(name[0] - '1');
             number < capture_count_ && captures_[number].last != nullptr) {
    add(StepKind::Repeat, {}, name);
  } else {
    complain("invalid capture index");
  }
  return true;
}

Pattern::ByteSet Pattern::read_bytes() {
  if (take_if('.')) return ByteSet().set();
  if (take_if('[')) return read_set();
  if (!take_if('%')) return only(take());
  if (!rest_.empty()) return escaped(take());
  complain("malformed pattern (ends with '%')");
  return {};
}

Pattern::ByteSet Pattern::read_set() {
  const bool is_negated = take_if('^');
  // The first member may be a `]`.
  std::size_t size = 0;
  while (size < rest_.size() && (size == 0 || rest_[size] != ']')) {
    size += rest_[size] == '%' ? 2 : 1;
  }
  if (size >= rest_.size()) {
    complain("malformed pattern (missing ']')");
    return {};
  }
  ByteSet bytes;
  for (std::size_t i = 0; i < size; ++i) {
    if (rest_[i] == '%') {
      bytes |= escaped(rest_[++i]);
    } else if (i + 2 < size && rest_[i + 1] == '-') {
      bytes |= bytes_between(rest_[i], rest_[i + 2]);
      i += 2;
    } else {
      bytes |= only(rest_[i]);
    }
    Budget::of(state_).check_time(state_);
  }
  rest_.remove_prefix(size + 1);
  return is_negated ? ~bytes : bytes;
}

char Pattern::take() {
  const char byte = rest_.front();
  rest_.remove_prefix(1);
  return byte;
}

bool Pattern::take_if(char wanted) { return rest_.starts_with(wanted) && take() == wanted; }

const Pattern::Step& Pattern::add(Step::Kind kind, ByteSet bytes, std::string_view text) {
  return *new (steps_ + step_count_++) Step{kind, bytes, text};
}

void Pattern::complain(std::string_view complaint) {
  add(StepKind::Fault, {}, complaint);
  rest_ = {};
}

}  // namespace koine::redis::lua
