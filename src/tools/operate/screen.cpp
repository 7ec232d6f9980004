#include "tools/operate/screen.h"

#include <boost/locale/utf.hpp>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cwchar>

#include "base/ambient.h"
#include "base/check.h"
#include "base/text.h"

namespace koine::operate {
namespace {

/// Removes the first character, and gives its width.
std::size_t take_character(std::string_view& text) {
  // `wcwidth` knows only what the locale can spell, and the text is UTF-8 whatever the user's is.
  [[maybe_unused]] static const char* const locale = std::setlocale(LC_CTYPE, "C.UTF-8");
  const char* end = text.data();
  const auto point = boost::locale::utf::utf_traits<char>::decode(end, end + text.size());
  text.remove_prefix(end - text.data());
  const int width = ::wcwidth(static_cast<wchar_t>(point));
  return width < 0 ? 1 : width;
}

/// Holds the first character even if that is too wide.
std::string_view start_that_fits(std::string_view text, std::size_t width) {
  std::size_t size = 0;
  std::size_t used = 0;
  for (std::string_view rest = text; !rest.empty(); size = text.size() - rest.size()) {
    used += take_character(rest);
    if (used > width && size > 0) break;
  }
  return text.substr(0, size);
}

std::string_view code_of(Tone tone) {
  switch (tone) {
    case Tone::Plain: return "";
    case Tone::Strong: return "1";
    case Tone::Faint: return "2";
    case Tone::Good: return "32";
    case Tone::Warning: return "33";
    case Tone::Bad: return "31";
  }
  KOINE_UNREACHABLE();
}

}  // namespace

std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) width += take_character(text);
  return width;
}

std::string cut_to(std::string_view text, std::size_t width) {
  constexpr std::string_view dots = "...";
  if (start_that_fits(text, width).size() == text.size()) return std::string(text);
  return fmt::format("{}{}", start_that_fits(text, width - std::min(width, dots.size())), dots);
}

std::vector<std::string_view> wrapped_to(std::string_view text, std::size_t width) {
  std::vector<std::string_view> lines;
  do {
    std::string_view line = start_that_fits(text, width);
    const std::size_t space = text.rfind(' ', line.size());
    if (line.size() < text.size() && space != std::string_view::npos && space > 0) {
      line = text.substr(0, space);
    }
    lines.push_back(line);
    text.remove_prefix(std::min(text.find_first_not_of(' ', line.size()), text.size()));
  } while (!text.empty());
  return lines;
}

Screen Screen::of(int descriptor) {
  if (::isatty(descriptor) == 0) return {};
  constexpr std::size_t usual_width = 80;
  constexpr std::size_t width_min = 20;
  winsize size{};
  ::ioctl(descriptor, TIOCGWINSZ, &size);
  const std::string kind = environment_variable("TERM");
  const bool is_dumb = kind.empty() || kind == "dumb";
  return {.width = size.ws_col == 0 ? usual_width : std::max<std::size_t>(size.ws_col, width_min),
          .can_redraw = !is_dumb,
          .has_colour = !is_dumb && environment_variable("NO_COLOR").empty()};
}

std::string Screen::painted(std::string_view text, Tone tone) const {
  if (!has_colour || tone == Tone::Plain || text.empty()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", code_of(tone), text);
}

std::string Screen::paragraph(std::string_view text, Tone tone, std::size_t indent) const {
  constexpr std::size_t prose_width_max = 100;
  const std::size_t room = width == endless ? width : std::min(width, prose_width_max) - indent;
  const std::string shown = printable(text);
  std::string lines;
  for (const std::string_view line : wrapped_to(shown, room)) {
    lines += std::string(indent, ' ') + painted(line, tone) + '\n';
  }
  return lines;
}

}  // namespace koine::operate
