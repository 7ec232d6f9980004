#pragma once

#include "tools/operate/json.h"
#include "tools/operate/table.h"

// These take the API's detail of a queue.

namespace koine::operate {

[[nodiscard]] Table table_of_groups(const Json& queue, std::size_t indent);
[[nodiscard]] Table table_of_consumers(const Json& queue, std::size_t indent);

/// A line that says so if the API has left groups out, or else nothing.
[[nodiscard]] std::string note_on_omitted_groups(const Json& queue);

}  // namespace koine::operate
