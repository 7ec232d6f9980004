#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace koine::resp {

/// The words of an inline command. Double quotes allow `\n`, `\xNN` and the like, and single quotes
/// only `\'`. Nothing if a quote is not closed, or is closed in the middle of a word.
[[nodiscard]] std::optional<std::vector<std::string>> split_words(std::string_view line);

}  // namespace koine::resp
