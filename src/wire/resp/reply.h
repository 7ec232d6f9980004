#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/buffer.h"

namespace koine::resp {

enum class Protocol : std::uint8_t { Resp2 = 2, Resp3 = 3 };

/// Appends one reply to a buffer, in the shapes of either protocol. An aggregate is its header,
/// and then as many values as that says.
class Reply {
 public:
  /// Past this, strings are left out, and whoever asked for the reply must `discard` it.
  static constexpr std::size_t size_max = 256 * mebibyte;

  /// Requires: nothing is consumed from `out` while this is in use.
  Reply(Buffer& out, Protocol protocol) : out_(out), start_(out.size()), protocol_(protocol) {}

  [[nodiscard]] bool is_resp3() const { return protocol_ == Protocol::Resp3; }
  void set_protocol(Protocol protocol) { protocol_ = protocol; }
  [[nodiscard]] bool is_too_large() const { return out_.size() - start_ > size_max; }

  void ok() { out_.append("+OK\r\n"); }
  /// In these two, a line break becomes a space. An error starts with its code, such as `ERR`.
  void status(std::string_view text) { line('+', text); }
  void error(std::string_view text) { line('-', text); }
  template <std::integral T>
  void integer(T value) {
    header(':', static_cast<std::int64_t>(value));
  }
  void bulk(ByteView bytes);
  void bulk_or_null(std::optional<ByteView> bytes) { bytes ? bulk(*bytes) : null(); }
  void real(double value);
  /// Text for a person to read.
  void verbatim(std::string_view text);
  void null() { out_.append(is_resp3() ? "_\r\n" : "$-1\r\n"); }
  void null_array() { out_.append(is_resp3() ? "_\r\n" : "*-1\r\n"); }

  void array(std::size_t count) { header('*', static_cast<std::int64_t>(count)); }
  void set(std::size_t count) { header(is_resp3() ? '~' : '*', static_cast<std::int64_t>(count)); }
  void push(std::size_t count) { header(is_resp3() ? '>' : '*', static_cast<std::int64_t>(count)); }
  void map(std::size_t pair_count) {
    is_resp3() ? header('%', static_cast<std::int64_t>(pair_count)) : array(2 * pair_count);
  }

  /// Where the next value will go.
  [[nodiscard]] std::size_t mark() const { return out_.size(); }
  /// Makes an array of the `count` values that were written since `mark`.
  void wrap_in_array(std::size_t mark, std::size_t count);
  /// Takes back all that was written since `mark`.
  void discard(std::size_t mark) { out_.truncate(mark); }
  /// Appends what is encoded already.
  void raw(ByteView encoded) { out_.append(encoded); }

 private:
  void header(char marker, std::int64_t number);
  void line(char marker, std::string_view text);

  Buffer& out_;
  const std::size_t start_;
  Protocol protocol_;
};

}  // namespace koine::resp
