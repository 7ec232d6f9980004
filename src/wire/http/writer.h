#pragma once

#include <initializer_list>
#include <string>

#include "base/buffer.h"
#include "base/time.h"
#include "wire/http/message.h"

namespace koine::http {

inline constexpr ByteView continue_response = "HTTP/1.1 100 Continue\r\n\r\n";

/// The value of a Date header.
[[nodiscard]] std::string date_text(WallTime time);

/// Appends one message. Requires: no name, value or target holds a line break.
class Writer {
 public:
  /// Starts a response.
  Writer(Buffer& out, int status);
  /// Starts a request.
  Writer(Buffer& out, std::string_view method, std::string_view target);

  void add(std::string_view name, std::string_view value);
  /// Adds Content-Length and the body, which is given in pieces.
  void finish(std::initializer_list<ByteView> body);
  /// For a response with status 101, which has no Content-Length.
  void finish_switching() { out_.append("\r\n"); }
  /// For the answer to a HEAD request.
  void finish_without_body(std::size_t body_size);

 private:
  Buffer& out_;
};

}  // namespace koine::http
