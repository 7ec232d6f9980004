#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "base/bytes.h"

namespace koine::http {

struct Header {
  std::string_view name;
  std::string_view value;
};

/// A request or a response that has been read. All views are borrowed from its parser.
struct Incoming {
  /// These two are empty in a response.
  std::string_view method;
  std::string_view target;
  /// 0 in a request.
  int status = 0;
  std::span<const Header> headers;
  /// With any chunking undone.
  ByteView body;
  /// Whether the sender will go on using the connection.
  bool keeps_alive = false;
  bool is_version_1_0 = false;

  /// The first header of that name, in any case.
  [[nodiscard]] std::optional<std::string_view> find(std::string_view name) const;
  /// The parts of the target before and after its `?`, still encoded.
  [[nodiscard]] std::string_view path() const;
  [[nodiscard]] std::string_view query() const;
};

[[nodiscard]] bool equals_in_any_case(std::string_view left, std::string_view right);

/// Whether a list with commas has it, in any case.
[[nodiscard]] bool has_token(std::string_view list, std::string_view token);

}  // namespace koine::http
