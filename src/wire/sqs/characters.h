#pragma once

#include <string>
#include <string_view>

#include "base/buffer.h"

namespace koine::sqs {

/// Whether it is UTF-8 and has only the characters of XML 1.0, which are those that SQS carries.
[[nodiscard]] bool is_carriable(ByteView bytes);

/// Whether it has 1 to `size_max` characters, each a letter, a digit, `-`, `_` or one of `also`.
[[nodiscard]] bool is_identifier(std::string_view text, std::size_t size_max,
                                 std::string_view also = {});

// Both write U+FFFD for each byte that is not part of a character that SQS carries.

/// With its quotes.
void append_json_string(Buffer& out, ByteView text);
void append_xml_text(Buffer& out, ByteView text);

}  // namespace koine::sqs
