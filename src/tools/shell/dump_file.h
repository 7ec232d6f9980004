#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace koine::shell {

/// The message in a file that BlazingMQ wrote for a poison pill.
struct DumpedMessage {
  /// As on the wire; empty if it has none.
  std::string properties;
  std::string payload;
};

Result<DumpedMessage> parse_dump(std::string_view text);

}  // namespace koine::shell
