#include "tools/jobs/line_reader.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "envelope/codec.h"
#include "sdk/transport/parcel.h"

namespace koine::jobs {

Result<std::vector<Line>> LineReader::read() {
  constexpr std::size_t read_size = 64 * kibibyte;
  std::vector<Line> lines;
  while (lines.empty() && !has_ended_) {
    std::size_t searched = input_.size();
    if (searched > sdk::parcel_size_max) {
      return Failure{fmt::format("line {} is longer than {} MiB", line_count_ + 1,
                                 sdk::parcel_size_max / mebibyte)};
    }
    const ssize_t count = ::read(STDIN_FILENO, input_.reserve(read_size), read_size);
    if (count < 0)
      return Failure{"cannot read standard input: " + std::generic_category().message(errno)};
    input_.extend(count);
    has_ended_ = count == 0;
    if (has_ended_) input_.append("\n");
    for (std::size_t end = 0;
         (end = input_.view().find('\n', std::exchange(searched, 0))) != ByteView::npos;) {
      KOINE_TRY(add_line(input_.view().substr(0, end), lines));
      input_.consume(end + 1);
    }
  }
  return lines;
}

Result<void> LineReader::add_line(std::string_view text, std::vector<Line>& lines) {
  if (++line_count_ == 1) {
    const bool is_wide = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
                         text.substr(0, 2).find('\0') != ByteView::npos;
    if (is_wide) return Failure{"standard input is in UTF-16 or UTF-32; save it as UTF-8"};
  }
  // Files that were joined have one each.
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  while (text.ends_with('\r')) text.remove_suffix(1);
  if (!envelope::is_blank(text)) lines.push_back({line_count_, std::string(text)});
  return {};
}

}  // namespace koine::jobs
