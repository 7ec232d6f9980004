#include "tools/data/line_file.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "journal/file/posix_disk.h"
#include "tools/data/commands.h"

namespace koine::data {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
constexpr std::size_t read_size = 64 * kibibyte;

Failure last_failure(std::string_view action, const std::string& name) {
  const std::string cause = std::generic_category().message(errno);
  return {fmt::format("cannot {} {}: {}", action, name, cause)};
}

}  // namespace

void StreamCloser::operator()(std::FILE* stream) const {
  if (stream != stdin && stream != stdout) std::ignore = std::fclose(stream);
}

Result<void> LineReader::open(const std::string& path) {
  name_ = path == standard_stream ? "standard input" : path;
  stream_.reset(path == standard_stream ? stdin : std::fopen(path.c_str(), "rb"));
  if (!stream_) return last_failure("open", name_);
  return {};
}

Result<std::optional<std::string_view>> LineReader::next() {
  for (;;) {
    buffer_.consume(std::exchange(line_size_, 0));
    ++number_;
    const Result<std::size_t> size = fill_line();
    KOINE_TRY(size);
    if (*size == 0) return std::nullopt;
    line_size_ = *size;
    std::string_view line = buffer_.view().substr(0, line_size_);
    if (line.starts_with("\xff\xfe") || line.starts_with("\xfe\xff")) {
      return Failure{"the text is UTF-16; save it as UTF-8"};
    }
    if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
    if (line.find_first_not_of(" \t\r\n") != std::string_view::npos) return line;
  }
}

Result<std::size_t> LineReader::fill_line() {
  for (std::size_t searched = 0; searched <= line_size_max;) {
    const std::size_t end = buffer_.view().find('\n', searched);
    if (end != std::string_view::npos) return end + 1;
    searched = buffer_.size();
    const std::size_t count = std::fread(buffer_.reserve(read_size), 1, read_size, stream_.get());
    if (std::ferror(stream_.get()) != 0) return last_failure("read", name_);
    if (count == 0) return buffer_.size();
    buffer_.extend(count);
  }
  return Failure{fmt::format("the line is longer than {} MiB", line_size_max / mebibyte)};
}

Failure LineReader::at_line(const Failure& failure) const {
  return {fmt::format("{}, line {}: {}. Nothing was imported.", name_, number_, failure.message)};
}

LineWriter::~LineWriter() {
  if (!unfinished_name_.empty()) ::unlink(unfinished_name_.c_str());
}

Result<void> LineWriter::open(const std::string& path) {
  name_ = path == standard_stream ? "standard output" : path;
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(path, ignored);
  if (path == standard_stream) {
    stream_.reset(stdout);
  } else if (fs::exists(status) && !fs::is_regular_file(status)) {
    // A pipe, a device or a link must be written through, not replaced.
    stream_.reset(std::fopen(path.c_str(), "wb"));
  } else {
    std::string pattern = path + ".XXXXXX";
    const int descriptor = ::mkstemp(pattern.data());
    if (descriptor < 0) return last_failure("create", name_);
    unfinished_name_ = pattern;
    stream_.reset(::fdopen(descriptor, "wb"));
  }
  if (!stream_) return last_failure("create", name_);
  return {};
}

Result<void> LineWriter::write(std::string_view line) {
  if (std::fwrite(line.data(), 1, line.size(), stream_.get()) != line.size() ||
      std::fputc('\n', stream_.get()) == EOF) {
    return last_failure("write", name_);
  }
  return {};
}

Result<void> LineWriter::finish() {
  if (std::fflush(stream_.get()) != 0) return last_failure("write", name_);
  if (unfinished_name_.empty()) return {};
  if (::fsync(::fileno(stream_.get())) < 0 ||
      std::rename(unfinished_name_.c_str(), name_.c_str()) < 0) {
    return last_failure("write", name_);
  }
  unfinished_name_.clear();
  return sync_directory(fs::absolute(name_).parent_path());
}

}  // namespace koine::data
