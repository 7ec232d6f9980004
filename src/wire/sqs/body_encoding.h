#pragma once

#include <string>

#include "wire/sqs/attributes.h"

namespace koine::sqs {

/// SQS carries only text that is not empty. Any other body is encoded, and marked by an attribute
/// of this name. What is stored is always the body itself.
inline constexpr std::string_view encoding_attribute = "koine-body-encoding";

/// The mark that a body needs, if any.
[[nodiscard]] std::optional<Attribute> encoding_for(ByteView body);

/// Requires: `body` is empty if the mark says so.
[[nodiscard]] std::string encoded_body(ByteView body, const Attribute& mark);

/// Fails unless `encoded_body` would give the same text back.
[[nodiscard]] OrFault<std::string> decoded_body(std::string_view text, const Attribute& mark);

}  // namespace koine::sqs
