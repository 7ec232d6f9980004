#include "tools/operate/table.h"

#include <algorithm>

#include "base/check.h"
#include "base/text.h"

namespace koine::operate {
namespace {

constexpr std::size_t column_gap = 2;
constexpr std::size_t readable_width = 28;
constexpr std::size_t column_width_min = 10;

}  // namespace

Cell::Cell(std::string_view content, Tone its_tone) : text(printable(content)), tone(its_tone) {}

void Table::add(std::vector<Cell> row) {
  KOINE_CHECK(row.size() == columns_.size());
  rows_.push_back(std::move(row));
}

std::string Table::text(const Screen& screen) const {
  if (rows_.empty()) return {};
  const Widths widths = fitted_widths(screen.width);
  std::string lines;
  if (!columns_.front().title.empty()) {
    std::vector<Cell> titles;
    titles.reserve(columns_.size());
    for (const Column& column : columns_) titles.emplace_back(column.title, Tone::Faint);
    lines = row_text(titles, widths, screen);
  }
  for (const std::vector<Cell>& row : rows_) lines += row_text(row, widths, screen);
  return lines;
}

Table::Widths Table::natural_widths() const {
  Widths widths(columns_.size());
  for (std::size_t i = 0; i < widths.size(); ++i) {
    for (const std::vector<Cell>& row : rows_) {
      if (row[i].text.empty()) continue;
      widths[i] = std::max({widths[i], width_of(row[i].text), columns_[i].title.size()});
    }
  }
  return widths;
}

std::size_t Table::total(const Widths& widths) const {
  std::size_t sum = indent_;
  for (const std::size_t width : widths) sum += width > 0 ? width + column_gap : 0;
  return sum - std::min(sum, column_gap);
}

Table::Widths Table::narrowed(Widths widths, std::size_t room, std::size_t width_min) const {
  // Lowers a ceiling, so that the widest give way first.
  for (std::size_t ceiling = room; total(widths) > room && ceiling >= width_min; --ceiling) {
    for (std::size_t i = 0; i < widths.size(); ++i) {
      const bool gives_way = columns_[i].fit == Fit::Cut || columns_[i].fit == Fit::Wrap;
      if (gives_way) widths[i] = std::min(widths[i], ceiling);
    }
  }
  return widths;
}

Table::Widths Table::fitted_widths(std::size_t room) const {
  Widths widths = natural_widths();
  for (std::size_t i = widths.size(); i-- > 0;) {
    if (columns_[i].is_spare && total(narrowed(widths, room, readable_width)) > room) widths[i] = 0;
  }
  return narrowed(std::move(widths), room, column_width_min);
}

std::string Table::row_text(const std::vector<Cell>& row, const Widths& widths,
                            const Screen& screen) const {
  std::vector<std::string> lines;
  // Where each line's text has come to. Padding is added only when more text follows.
  std::vector<std::size_t> ends;
  std::size_t left = indent_;
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (widths[i] == 0) continue;
    const std::string cut = cut_to(row[i].text, widths[i]);
    const std::vector<std::string_view> pieces = columns_[i].fit == Fit::Wrap
                                                     ? wrapped_to(row[i].text, widths[i])
                                                     : std::vector<std::string_view>{cut};
    lines.resize(std::max(lines.size(), pieces.size()));
    ends.resize(lines.size());
    for (std::size_t line = 0; line < pieces.size() && !pieces[line].empty(); ++line) {
      const std::size_t width = width_of(pieces[line]);
      const std::size_t start = columns_[i].fit == Fit::Number ? left + widths[i] - width : left;
      lines[line].append(start - std::min(start, ends[line]), ' ');
      lines[line] += screen.painted(pieces[line], row[i].tone);
      ends[line] = start + width;
    }
    left += widths[i] + column_gap;
  }
  std::string joined;
  for (const std::string& line : lines) joined += line + '\n';
  return joined;
}

void add_fact(Table& facts, std::string_view name, std::string_view value) {
  if (!value.empty()) facts.add({{name, Tone::Faint}, value});
}

std::string section(const Screen& screen, std::string_view title, const Table& table) {
  if (table.size() == 0) return {};
  return '\n' + screen.paragraph(title, Tone::Strong) + table.text(screen);
}

}  // namespace koine::operate
