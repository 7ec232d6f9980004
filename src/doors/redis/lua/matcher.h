#pragma once

#include "doors/redis/lua/pattern.h"

namespace koine::redis::lua {

/// Finds a pattern's matches in a subject, one after another, within the script's budget.
class Matcher {
 public:
  /// With `may_anchor`, a leading `^` ties the match to where the search starts. Pushes one value,
  /// as `Pattern` does.
  Matcher(lua_State* state, std::string_view subject, std::string_view pattern, std::size_t start,
          bool may_anchor);

  bool find_next();
  /// Where the next search starts.
  [[nodiscard]] std::size_t resumes_at() const { return next_; }

  // These are about the last match.

  [[nodiscard]] std::size_t begin() const { return pattern_.steps().front().at; }
  [[nodiscard]] std::size_t end() const { return pattern_.steps().back().at; }
  [[nodiscard]] std::string_view text() const { return subject_.substr(begin(), end() - begin()); }
  [[nodiscard]] bool has_captures() const { return !pattern_.captures().empty(); }
  /// A pattern with no captures has the whole match as its first.
  void push_capture(std::size_t number) const;
  /// Gives their number.
  int push_captures() const;

 private:
  using Step = Pattern::Step;

  bool matches_at(std::size_t start);
  /// The size of what the step takes at its first try, if it can be taken.
  std::optional<std::size_t> enter(const Step& step);
  /// Moves `end` to the step's next choice. False if it has none left.
  bool revise(const Step& step, std::size_t& end) const;
  std::optional<std::size_t> balanced_size(const Step& step);
  [[nodiscard]] bool holds(const Step& step, std::size_t at) const {
    return at < subject_.size() && step.bytes[static_cast<unsigned char>(subject_[at])];
  }
  [[nodiscard]] std::string_view text_of(Pattern::Capture capture) const {
    return subject_.substr(capture.first->at, capture.last->at - capture.first->at);
  }
  void spend(std::size_t work);

  lua_State* state_;
  std::string_view subject_;
  bool is_anchored_;
  Pattern pattern_;
  std::size_t next_;
  std::size_t last_start_;
  std::size_t work_ = 0;
};

}  // namespace koine::redis::lua
