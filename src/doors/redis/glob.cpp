#include "doors/redis/glob.h"

#include <algorithm>

namespace koine::redis {
namespace {

constexpr std::int64_t steps_per_byte = 16;

/// Takes the class that `pattern` starts inside. One that is not closed runs to the end.
bool take_class(ByteView& pattern, char letter) {
  const bool is_negated = pattern.starts_with('^');
  if (is_negated) pattern.remove_prefix(1);
  bool is_member = false;
  while (!pattern.empty() && pattern.front() != ']') {
    if (pattern.front() == '\\' && pattern.size() >= 2) {
      is_member |= pattern[1] == letter;
      pattern.remove_prefix(2);
    } else if (pattern.size() >= 3 && pattern[1] == '-') {
      const auto [low, high] = std::minmax(pattern[0], pattern[2]);
      is_member |= low <= letter && letter <= high;
      pattern.remove_prefix(3);
    } else {
      is_member |= pattern.front() == letter;
      pattern.remove_prefix(1);
    }
  }
  if (!pattern.empty()) pattern.remove_prefix(1);
  return is_member != is_negated;
}

/// Takes what stands for one letter. Requires: `pattern` is not empty.
bool take_one(ByteView& pattern, char letter) {
  char wanted = pattern.front();
  pattern.remove_prefix(1);
  if (wanted == '?') return true;
  if (wanted == '[') return take_class(pattern, letter);
  if (wanted == '\\' && !pattern.empty()) {
    wanted = pattern.front();
    pattern.remove_prefix(1);
  }
  return wanted == letter;
}

}  // namespace

bool Globber::matches(ByteView pattern, ByteView name) {
  if (steps_left_ < 0) return false;
  steps_left_ += steps_per_byte * (std::ssize(name) + 1);
  // Only the last star need ever take more, since it can take whatever an earlier one could.
  std::optional<std::pair<ByteView, ByteView>> after_star;
  for (take_steps(1); steps_left_ >= 0; take_steps(1)) {
    if (pattern.starts_with('*')) {
      pattern.remove_prefix(1);
      if (pattern.empty()) return true;
      after_star = {pattern, name};
      continue;
    }
    if (name.empty()) return pattern.empty();
    const auto size_before = std::ssize(pattern);
    const bool is_match = !pattern.empty() && take_one(pattern, name.front());
    take_steps(size_before - std::ssize(pattern));
    if (is_match) {
      name.remove_prefix(1);
    } else if (after_star) {
      after_star->second.remove_prefix(1);
      std::tie(pattern, name) = *after_star;
    } else {
      return false;
    }
  }
  return false;
}

void Globber::take_steps(std::int64_t count) {
  steps_left_ -= count;
  steps_to_check_ -= count;
  if (steps_to_check_ > 0) return;
  steps_to_check_ = steps_per_check;
  if (!time_) time_.emplace(time_max_);
  if (time_->is_up()) steps_left_ = -1;
}

Outcome Globber::check() const {
  if (steps_left_ < 0) return Refusal("ERR the pattern takes too long to match");
  return {};
}

}  // namespace koine::redis
