#pragma once

#include <string>
#include <vector>

#include "base/buffer.h"
#include "base/result.h"

namespace koine::jobs {

struct Line {
  /// From 1.
  std::size_t number = 0;
  /// Without its ending, which may be LF or CRLF, or a byte order mark.
  std::string text;
};

/// Reads standard input as it comes, so that a slow pipe's lines do not wait for later ones.
class LineReader {
 public:
  /// The next lines that are not blank. None at the end.
  Result<std::vector<Line>> read();

 private:
  Result<void> add_line(std::string_view text, std::vector<Line>& lines);

  Buffer input_;
  std::size_t line_count_ = 0;
  bool has_ended_ = false;
};

}  // namespace koine::jobs
