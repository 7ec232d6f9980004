#include "wire/http/writer.h"

#include <boost/beast/http/status.hpp>
#include <fmt/chrono.h>

#include <string>

namespace koine::http {

std::string date_text(WallTime time) {
  const std::time_t seconds = time.time_since_epoch() / std::chrono::seconds(1);
  return fmt::format("{:%a, %d %b %Y %H:%M:%S} GMT", fmt::gmtime(seconds));
}

Writer::Writer(Buffer& out, int status) : out_(out) {
  const auto reason = boost::beast::http::obsolete_reason(boost::beast::http::status(status));
  out_.append("HTTP/1.1 ");
  out_.append(std::to_string(status));
  out_.append(" ");
  out_.append({reason.data(), reason.size()});
  out_.append("\r\n");
}

Writer::Writer(Buffer& out, std::string_view method, std::string_view target) : out_(out) {
  out_.append(method);
  out_.append(" ");
  out_.append(target);
  out_.append(" HTTP/1.1\r\n");
}

void Writer::add(std::string_view name, std::string_view value) {
  out_.append(name);
  out_.append(": ");
  out_.append(value);
  out_.append("\r\n");
}

void Writer::finish(std::initializer_list<ByteView> body) {
  std::size_t size = 0;
  for (const ByteView piece : body) size += piece.size();
  finish_without_body(size);
  for (const ByteView piece : body) out_.append(piece);
}

void Writer::finish_without_body(std::size_t body_size) {
  add("Content-Length", std::to_string(body_size));
  out_.append("\r\n");
}

}  // namespace koine::http
