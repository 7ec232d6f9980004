#include "server/toml_file.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <initializer_list>
#include <sstream>

#include "base/bytes.h"
#include "base/text_file.h"

namespace koine {
namespace {

constexpr std::size_t toml_size_max = 4 * mebibyte;

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(
      parts, [text](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

std::string line_of(const std::string& text, std::size_t number) {
  std::istringstream lines(text);
  std::string line;
  while (number > 0 && std::getline(lines, line)) --number;
  return line;
}

bool has_bare_value(std::string_view line) {
  const std::size_t equals = line.find('=');
  if (equals == std::string_view::npos) return false;
  const std::size_t value = line.find_first_not_of(" \t[", equals + 1);
  return value == std::string_view::npos || !has_any(line.substr(value, 1), {"\"", "'", "{"});
}

std::string explain(std::string_view complaint, const std::string& text, std::string_view line) {
  if (text.find('\0') != std::string::npos || has_any(complaint, {"utf-8"})) {
    return "this is not UTF-8 text (it may be UTF-16 or Windows-1252); save the file as UTF-8";
  }
  if (line.find('\r') < line.size() - 1) {
    return "a line ends in a bare carriage return; save the file with LF or CRLF line endings";
  }
  if (has_any(complaint, {"cannot redefine"})) {
    return fmt::format("{}; keep one of the two", complaint.substr(complaint.find("cannot")));
  }
  if (has_any(line, {"“", "”", "„", "‘", "’"}))
    return "replace the curly quotes with plain ones (\")";
  if (has_any(line, {"\u00a0", "\u202f", "\u200b", "\ufeff"})) {
    return "there is a no-break space or an invisible character here; type the line again";
  }
  if (has_any(complaint, {"escape", "unicode scalar"})) {
    return "a backslash between double quotes starts an escape; double it, or use single quotes";
  }
  if (has_bare_value(line)) {
    return "a value must be true, false, a whole number, or text in quotes such as \"16MiB\"";
  }
  // The parser quotes what it read. That may be part of a password.
  std::string_view safe = complaint.substr(0, complaint.find(", saw"));
  if (!has_any(safe, {"expected"})) safe = safe.substr(0, safe.find('\''));
  return fmt::format("{}; a line is key = \"value\", [table] or # comment", safe);
}

decltype(TomlEntry::value) value_of(const toml::node& node) {
  if (node.is_table()) return TomlEntry::Table{};
  if (const auto* flag = node.as_boolean()) return flag->get();
  if (const auto* number = node.as_integer()) return number->get();
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* real = node.as_floating_point()) return real->get();
  if (node.is_array_of_tables()) return TomlEntry::Other{"a list of tables"};
  if (!node.is_array()) return TomlEntry::Other{"a date or time"};
  TomlEntry::Texts texts;
  for (const toml::node& item : *node.as_array()) {
    if (!item.is_string()) return TomlEntry::Other{"a list with more than text in it"};
    texts.push_back(item.as_string()->get());
  }
  return texts;
}

void flatten(const toml::table& table, std::vector<std::string>& path,
             std::vector<TomlEntry>& entries) {
  // No setting lies this deep, and one entry too deep is enough to say so.
  constexpr std::size_t depth_max = 8;
  for (const auto& [key, node] : table) {
    path.emplace_back(key.str());
    entries.push_back({path, key.source().begin.line, value_of(node)});
    if (node.is_table() && path.size() < depth_max) flatten(*node.as_table(), path, entries);
    path.pop_back();
  }
}

}  // namespace

Result<std::vector<TomlEntry>> read_toml_file(const std::string& path) {
  const Result<std::string> text = read_text_file(path, toml_size_max);
  KOINE_TRY(text);
  try {
    std::vector<TomlEntry> entries;
    std::vector<std::string> tables;
    flatten(toml::parse(*text), tables, entries);
    std::ranges::stable_sort(entries, {}, &TomlEntry::line);
    return entries;
  } catch (const toml::parse_error& error) {
    const std::size_t line = error.source().begin.line;
    return Failure{fmt::format("{}:{}: {}", path, line,
                               explain(error.description(), *text, line_of(*text, line)))};
  }
}

}  // namespace koine
