#pragma once

#include <string>
#include <vector>

#include "tools/operate/screen.h"

namespace koine::operate {

/// What becomes of a column on a screen that is too narrow.
enum class Fit : std::uint8_t {
  Whole,
  /// Whole, and aligned to the right.
  Number,
  Cut,
  Wrap,
};

struct Column {
  std::string_view title;
  Fit fit = Fit::Whole;
  /// It is left out before the others become hard to read. The last of these goes first.
  bool is_spare = false;
};

struct Cell {
  /// Takes any bytes.
  Cell(std::string_view content, Tone its_tone = Tone::Plain);
  Cell(const std::string& content) : Cell(std::string_view(content)) {}
  Cell(const char* content) : Cell(std::string_view(content)) {}

  std::string text;
  Tone tone;
};

/// Aligned columns. One with nothing in it is left out, and so is a heading with no titles.
class Table {
 public:
  explicit Table(std::vector<Column> columns, std::size_t indent = 0)
      : columns_(std::move(columns)), indent_(indent) {}

  /// Requires: a cell for each column.
  void add(std::vector<Cell> row);
  void clear() { rows_.clear(); }
  [[nodiscard]] std::size_t size() const { return rows_.size(); }

  /// Nothing if it has no rows.
  [[nodiscard]] std::string text(const Screen& screen) const;

 private:
  /// 0 for a column that is left out.
  using Widths = std::vector<std::size_t>;

  [[nodiscard]] Widths natural_widths() const;
  [[nodiscard]] Widths narrowed(Widths widths, std::size_t room, std::size_t width_min) const;
  [[nodiscard]] std::size_t total(const Widths& widths) const;
  [[nodiscard]] Widths fitted_widths(std::size_t room) const;
  [[nodiscard]] std::string row_text(const std::vector<Cell>& row, const Widths& widths,
                                     const Screen& screen) const;

  std::vector<Column> columns_;
  std::size_t indent_;
  std::vector<std::vector<Cell>> rows_;
};

/// Names beside their values.
[[nodiscard]] inline Table list_of_facts(std::size_t indent = 2) {
  return Table({{"", Fit::Wrap}, {"", Fit::Wrap}}, indent);
}

/// Adds nothing if the value is empty.
void add_fact(Table& facts, std::string_view name, std::string_view value);

/// The table under a title, after a blank line. Nothing if it has no rows.
[[nodiscard]] std::string section(const Screen& screen, std::string_view title, const Table& table);

}  // namespace koine::operate
