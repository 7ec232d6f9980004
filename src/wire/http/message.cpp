#include "wire/http/message.h"

#include <boost/beast/core/string.hpp>
#include <boost/beast/http/rfc7230.hpp>

#include <algorithm>

namespace koine::http {

std::optional<std::string_view> Incoming::find(std::string_view name) const {
  for (const Header& header : headers) {
    if (equals_in_any_case(header.name, name)) return header.value;
  }
  return std::nullopt;
}

std::string_view Incoming::path() const {
  const std::string_view whole = target.substr(0, target.find('?'));
  // A client that takes the server for a proxy sends the scheme and the host too.
  const std::size_t scheme_end =
      whole.starts_with('/') ? std::string_view::npos : whole.find("://");
  if (scheme_end == std::string_view::npos) return whole;
  const std::size_t start = whole.find('/', scheme_end + 3);
  return start == std::string_view::npos ? "/" : whole.substr(start);
}

std::string_view Incoming::query() const {
  const std::size_t mark = target.find('?');
  return mark == std::string_view::npos ? std::string_view() : target.substr(mark + 1);
}

bool equals_in_any_case(std::string_view left, std::string_view right) {
  return boost::beast::iequals(left, right);
}

bool has_token(std::string_view list, std::string_view token) {
  return boost::beast::http::token_list(list).exists(token);
}

}  // namespace koine::http
