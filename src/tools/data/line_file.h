#pragma once

#include <cstdio>
#include <memory>

#include "base/buffer.h"
#include "base/result.h"

namespace koine::data {

/// Leaves the standard streams open.
struct StreamCloser {
  void operator()(std::FILE* stream) const;
};
using Stream = std::unique_ptr<std::FILE, StreamCloser>;

/// Reads a file or standard input, past a byte order mark and blank lines.
class LineReader {
 public:
  /// Room for the base64 of a body of 512 MiB.
  static constexpr std::size_t line_size_max = 768 * mebibyte;

  Result<void> open(const std::string& path);
  /// Nothing at the end. The view lasts until the next call.
  Result<std::optional<std::string_view>> next();
  /// Names the file and the line that was last read.
  [[nodiscard]] Failure at_line(const Failure& failure) const;

 private:
  /// The size of the first line with its end, which is 0 only at the end of the input.
  Result<std::size_t> fill_line();

  std::string name_;
  Stream stream_;
  Buffer buffer_;
  std::size_t line_size_ = 0;
  std::uint64_t number_ = 0;
};

/// Writes to standard output, or to a file that takes its name only once it is whole and durable.
class LineWriter {
 public:
  LineWriter() = default;
  LineWriter(const LineWriter&) = delete;
  LineWriter& operator=(const LineWriter&) = delete;
  ~LineWriter();

  Result<void> open(const std::string& path);
  Result<void> write(std::string_view line);
  Result<void> finish();

 private:
  std::string name_;
  std::string unfinished_name_;
  Stream stream_;
};

}  // namespace koine::data
