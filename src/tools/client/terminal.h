#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace koine::client {

/// Succeeds only once standard output has taken all of it.
Result<void> write_out(std::string_view text);

/// Asks at the terminal without echo, or else reads one line of standard input.
Result<std::string> read_password(const char* prompt = "Password: ");

/// `text` as a JSON string, with U+FFFD for any bytes that are not UTF-8.
[[nodiscard]] std::string json_string(std::string_view text);

/// As in `1 message` and `2 messages`.
[[nodiscard]] std::string count_of_messages(std::size_t count);

}  // namespace koine::client
