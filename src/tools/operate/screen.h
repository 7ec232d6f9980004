#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace koine::operate {

// Widths are in a terminal's cells. These three require text that is `printable`.

[[nodiscard]] std::size_t width_of(std::string_view text);
/// Ends in dots if it had to be cut.
[[nodiscard]] std::string cut_to(std::string_view text, std::size_t width);
/// Breaks between words where it can. Gives at least one line.
[[nodiscard]] std::vector<std::string_view> wrapped_to(std::string_view text, std::size_t width);

enum class Tone : std::uint8_t { Plain, Strong, Faint, Good, Warning, Bad };

/// Where output goes. A pipe or a file has no edge and no colour.
struct Screen {
  static constexpr std::size_t endless = SIZE_MAX;

  std::size_t width = endless;
  /// Whether it takes a terminal's control sequences.
  bool can_redraw = false;
  bool has_colour = false;

  [[nodiscard]] static Screen of(int descriptor);

  /// Requires: `text` is `printable`.
  [[nodiscard]] std::string painted(std::string_view text, Tone tone) const;
  /// Any text as printable lines that are short enough to read, each with its ending.
  [[nodiscard]] std::string paragraph(std::string_view text, Tone tone = Tone::Plain,
                                      std::size_t indent = 0) const;
};

}  // namespace koine::operate
