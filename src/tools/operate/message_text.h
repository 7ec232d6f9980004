#pragma once

#include "tools/operate/json.h"
#include "tools/operate/screen.h"

// The API's messages, for people.

namespace koine::operate {

/// A table with a row for each.
[[nodiscard]] std::string brief_messages(const Screen& screen, const Json& messages);

/// All that is known of one, with its headers and its body.
[[nodiscard]] std::string whole_message(const Screen& screen, const Json& message);

}  // namespace koine::operate
