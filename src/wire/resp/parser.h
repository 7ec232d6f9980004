#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/bytes.h"

namespace koine::resp {

/// A command's name, and then its arguments.
using Arguments = std::span<const ByteView>;

struct RequestLimits {
  std::size_t argument_count = mebibyte;
  std::size_t argument_size = 16 * mebibyte;
  std::size_t request_size = 64 * mebibyte;
};

struct NeedMore {};

struct Request {
  /// Empty for a blank line, which has no answer.
  Arguments arguments;
  /// How much of the input it took.
  std::size_t size = 0;
};

struct Malformed {
  /// What follows `Protocol error: `.
  std::string reason;
};

/// Reads requests: arrays of bulk strings, or lines of words as a person would type them. What is
/// too large is refused from its header. Once warm, it does not allocate for an array.
class Parser {
 public:
  static constexpr std::size_t line_size_max = 64 * kibibyte;

  using Outcome = std::variant<NeedMore, Request, Malformed>;

  void set_limits(const RequestLimits& limits) { limits_ = limits; }

  /// Reads the first request of `input`, which may hold any bytes at all. A request's views last
  /// until the next call, and may point into `input`.
  /// Requires: after `NeedMore`, the next input starts with the same bytes.
  [[nodiscard]] Outcome parse(ByteView input);

 private:
  [[nodiscard]] Outcome parse_array(ByteView input);
  [[nodiscard]] Outcome parse_bulks(ByteView input);
  [[nodiscard]] Outcome parse_line(ByteView input);

  RequestLimits limits_;
  std::vector<ByteView> arguments_;
  /// The words of a line, without their quotes and escapes.
  std::vector<std::string> words_;
  /// How much of an unfinished request is known to be good, so that it is not read again each time
  /// that a little more arrives.
  std::size_t checked_size_ = 0;
  std::size_t missing_count_ = 0;
};

}  // namespace koine::resp
