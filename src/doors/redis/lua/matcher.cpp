#include "doors/redis/lua/matcher.h"

#include <algorithm>

#include "doors/redis/lua/budget.h"

namespace koine::redis::lua {
namespace {

constexpr std::size_t work_per_check = 4096;

std::optional<std::size_t> size_if(bool is_taken, std::size_t size) {
  return is_taken ? std::optional(size) : std::nullopt;
}

}  // namespace

Matcher::Matcher(lua_State* state, std::string_view subject, std::string_view pattern,
                 std::size_t start, bool may_anchor)
    : state_(state),
      subject_(subject),
      is_anchored_(may_anchor && pattern.starts_with('^')),
      pattern_(state, pattern.substr(is_anchored_ ? 1 : 0)),
      next_(start),
      last_start_(is_anchored_ ? start : subject.size()) {}

bool Matcher::find_next() {
  while (next_ <= last_start_) {
    if (!matches_at(next_++)) continue;
    next_ = std::max(next_, end());
    return true;
  }
  return false;
}

void Matcher::push_capture(std::size_t number) const {
  if (number == 0 && !has_captures()) {
    push_text(state_, text());
    return;
  }
  if (number >= pattern_.captures().size()) fail(state_, "invalid capture index");
  const Pattern::Capture capture = pattern_.captures()[number];
  if (capture.last == nullptr) fail(state_, "unfinished capture");
  if (capture.last == capture.first) {
    push_size(state_, capture.first->at + 1);
    return;
  }
  push_text(state_, text_of(capture));
}

int Matcher::push_captures() const {
  const int count = std::max(static_cast<int>(pattern_.captures().size()), 1);
  luaL_checkstack(state_, count, "too many captures");
  for (int i = 0; i < count; ++i) push_capture(i);
  return count;
}

bool Matcher::matches_at(std::size_t start) {
  const std::span<Step> steps = pattern_.steps();
  steps.front().at = start;
  for (std::size_t i = 0; i + 1 < steps.size(); ++i) {
    if (const std::optional<std::size_t> size = enter(steps[i])) {
      steps[i + 1].at = steps[i].at + *size;
      spend(*size + 1);
      continue;
    }
    spend(1);
    for (bool is_revised = false; !is_revised; is_revised = revise(steps[i], steps[i + 1].at)) {
      if (i-- == 0) return false;
    }
  }
  return true;
}

std::optional<std::size_t> Matcher::enter(const Step& step) {
  const std::size_t at = step.at;
  switch (step.kind) {
    case Step::Kind::One: return size_if(holds(step, at), 1);
    case Step::Kind::Optional: return holds(step, at) ? 1 : 0;
    case Step::Kind::Longest: {
      std::size_t end = at;
      while (holds(step, end)) ++end;
      return end - at;
    }
    case Step::Kind::Shortest:
    case Step::Kind::Mark: return 0;
    case Step::Kind::AtEnd: return size_if(at == subject_.size(), 0);
    case Step::Kind::Balanced: return balanced_size(step);
    case Step::Kind::Frontier: {
      // Zero bytes lie beyond both ends.
      const bool was_inside = at == 0 ? step.bytes[0] : holds(step, at - 1);
      const bool is_inside = at == subject_.size() ? step.bytes[0] : holds(step, at);
      return size_if(is_inside && !was_inside, 0);
    }
    case Step::Kind::Repeat: {
      const Pattern::Capture capture = pattern_.captures()[step.text[0] - '1'];
      const std::string_view text = text_of(capture);
      spend(text.size());
      return size_if(capture.first != capture.last && subject_.substr(at).starts_with(text),
                     text.size());
    }
    case Step::Kind::Fault: break;
  }
  fail(state_, step.text);
}

bool Matcher::revise(const Step& step, std::size_t& end) const {
  if (step.kind == Step::Kind::Shortest) return holds(step, end++);
  return (step.kind == Step::Kind::Longest || step.kind == Step::Kind::Optional) && end-- > step.at;
}

std::optional<std::size_t> Matcher::balanced_size(const Step& step) {
  const std::string_view rest = subject_.substr(step.at);
  if (!rest.starts_with(step.text[0])) return std::nullopt;
  std::size_t size = 1;
  std::size_t depth = 1;
  for (; depth > 0 && size < rest.size(); ++size) {
    if (rest[size] == step.text[1]) {
      --depth;
    } else if (rest[size] == step.text[0]) {
      ++depth;
    }
  }
  spend(size);
  return size_if(depth == 0, size);
}

void Matcher::spend(std::size_t work) {
  work_ += work;
  if (work_ < work_per_check) return;
  work_ = 0;
  Budget::of(state_).check_time(state_);
}

}  // namespace koine::redis::lua
