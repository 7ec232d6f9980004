#include "filter/like_pattern.h"

#include <algorithm>
#include <cstring>

namespace koine::filter {
namespace {

constexpr std::size_t character_size_max = 4;
/// What it costs to start a search, however soon it ends.
constexpr std::uint64_t search_steps_min = 8;

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80; }

std::size_t last_character_size(std::string_view text) {
  const std::size_t size_max = std::min(text.size(), character_size_max);
  std::size_t size = 1;
  while (size < size_max && continues_character(text[text.size() - size])) ++size;
  return size;
}

bool skip_characters(std::size_t count, std::string_view& text) {
  for (; count > 0 && !text.empty(); --count) text.remove_prefix(first_character_size(text));
  return count == 0;
}

/// Unlike `find`, `memmem` takes linear time.
std::size_t search(std::string_view text, std::string_view wanted, Effort& effort) {
  text = text.substr(0, effort.steps_left() * Effort::bytes_searched_per_step);
  if (text.empty()) return std::string_view::npos;
  const auto* found =
      static_cast<const char*>(memmem(text.data(), text.size(), wanted.data(), wanted.size()));
  const std::size_t passed = found != nullptr ? found - text.data() : text.size();
  effort.add(search_steps_min + wanted.size() + (passed / Effort::bytes_searched_per_step));
  return found != nullptr ? passed : std::string_view::npos;
}

}  // namespace

std::size_t first_character_size(std::string_view text) {
  const std::size_t size_max = std::min(text.size(), character_size_max);
  std::size_t size = 1;
  while (size < size_max && continues_character(text[size])) ++size;
  return size;
}

std::optional<LikePattern> LikePattern::compile(std::string_view pattern, std::string_view escape) {
  LikePattern compiled;
  compiled.segments_.emplace_back(1);
  while (!pattern.empty()) {
    const bool is_escaped = !escape.empty() && pattern.starts_with(escape);
    if (is_escaped) pattern.remove_prefix(escape.size());
    if (pattern.empty()) return std::nullopt;
    const char next = pattern.front();
    pattern.remove_prefix(1);
    std::vector<Piece>& segment = compiled.segments_.back();
    if (is_escaped || (next != '%' && next != '_')) {
      segment.back().literal += next;
    } else if (next == '%') {
      compiled.segments_.emplace_back(1);
    } else {
      if (!segment.back().literal.empty()) segment.emplace_back();
      ++segment.back().wildcards;
    }
  }
  return compiled;
}

// The first place where a segment fits leaves the most for those after it, so none is tried again.
bool LikePattern::matches(std::string_view text, Effort& effort) const {
  if (!take_prefix(segments_.front(), text, effort)) return false;
  if (segments_.size() == 1) return text.empty();
  return take_suffix(segments_.back(), text, effort) &&
         std::all_of(segments_.begin() + 1, segments_.end() - 1,
                     [&](Pieces segment) { return take_first(segment, text, effort); });
}

bool LikePattern::take_prefix(Pieces pieces, std::string_view& text, Effort& effort) {
  for (const auto& [wildcards, literal] : pieces) {
    effort.add(1 + wildcards + (literal.size() / Effort::bytes_compared_per_step));
    if (!skip_characters(wildcards, text) || !text.starts_with(literal)) return false;
    text.remove_prefix(literal.size());
  }
  return true;
}

bool LikePattern::take_suffix(Pieces pieces, std::string_view& text, Effort& effort) {
  for (std::size_t place = pieces.size(); place-- > 0;) {
    const auto& [wildcards, literal] = pieces[place];
    effort.add(1 + wildcards + (literal.size() / Effort::bytes_compared_per_step));
    if (!text.ends_with(literal)) return false;
    text.remove_suffix(literal.size());
    for (std::size_t skipped = 0; skipped < wildcards; ++skipped) {
      if (text.empty()) return false;
      text.remove_suffix(last_character_size(text));
    }
  }
  return true;
}

bool LikePattern::take_first(Pieces pieces, std::string_view& text, Effort& effort) {
  const auto& [wildcards, literal] = pieces.front();
  effort.add(1 + wildcards);
  if (!skip_characters(wildcards, text)) return false;
  if (literal.empty()) return true;
  for (;;) {
    const std::size_t start = search(text, literal, effort);
    if (start == std::string_view::npos) return false;
    std::string_view rest = text.substr(start + literal.size());
    if (take_prefix(pieces.subspan(1), rest, effort)) {
      text = rest;
      return true;
    }
    text.remove_prefix(start + 1);
  }
}

}  // namespace koine::filter
