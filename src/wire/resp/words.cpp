#include "wire/resp/words.h"

#include <charconv>
#include <cstdint>

namespace koine::resp {
namespace {

constexpr std::string_view blanks = " \t\n\v\f\r";

bool is_blank(char letter) { return blanks.find(letter) != std::string_view::npos; }

char take_letter(std::string_view& rest) {
  const char letter = rest.front();
  rest.remove_prefix(1);
  return letter;
}

/// Requires: `rest` follows a backslash, and is not empty.
char take_escaped(std::string_view& rest) {
  const char letter = take_letter(rest);
  if (letter == 'x' && rest.size() >= 2) {
    std::uint8_t byte = 0;
    if (std::from_chars(rest.data(), rest.data() + 2, byte, 16).ptr == rest.data() + 2) {
      rest.remove_prefix(2);
      return static_cast<char>(byte);
    }
  }
  const std::size_t index = std::string_view("nrtba").find(letter);
  return index == std::string_view::npos ? letter : std::string_view("\n\r\t\b\a")[index];
}

bool take_quoted(std::string_view& rest, char quote, std::string& word) {
  while (!rest.empty()) {
    const char letter = take_letter(rest);
    if (letter == quote) return rest.empty() || is_blank(rest.front());
    const bool escapes = letter == '\\' && !rest.empty() && (quote == '"' || rest.front() == quote);
    word += escapes ? take_escaped(rest) : letter;
  }
  return false;
}

}  // namespace

std::optional<std::vector<std::string>> split_words(std::string_view line) {
  std::vector<std::string> words;
  while (true) {
    while (!line.empty() && is_blank(line.front())) line.remove_prefix(1);
    if (line.empty()) return words;
    std::string& word = words.emplace_back();
    while (!line.empty() && !is_blank(line.front())) {
      const char letter = take_letter(line);
      if (letter != '"' && letter != '\'') {
        word += letter;
      } else if (!take_quoted(line, letter, word)) {
        return std::nullopt;
      }
    }
  }
}

}  // namespace koine::resp
