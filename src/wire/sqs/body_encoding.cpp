#include "wire/sqs/body_encoding.h"

#include <fmt/core.h>

#include "base/base64.h"
#include "wire/sqs/characters.h"

namespace koine::sqs {
namespace {

constexpr Attribute base64_mark{encoding_attribute, "String", "base64"};
constexpr Attribute empty_mark{encoding_attribute, "String", "empty"};
constexpr std::string_view empty_body_text = "-";

}  // namespace

std::optional<Attribute> encoding_for(ByteView body) {
  if (body.empty()) return empty_mark;
  return is_carriable(body) ? std::nullopt : std::optional(base64_mark);
}

std::string encoded_body(ByteView body, const Attribute& mark) {
  return mark.value == empty_mark.value ? std::string(empty_body_text) : encode_base64(body);
}

OrFault<std::string> decoded_body(std::string_view text, const Attribute& mark) {
  if (mark.value == empty_mark.value && text == empty_body_text) return std::string();
  if (mark.value == base64_mark.value) {
    std::optional<std::string> body = decode_base64(text);
    if (body && encode_base64(*body) == text) return std::move(*body);
  }
  return Fault{FaultKind::InvalidParameterValue,
               fmt::format("The message attribute '{}' must be 'base64', with a body in padded "
                           "base64 on one line, or 'empty', with the body '{}'.",
                           encoding_attribute, empty_body_text)};
}

}  // namespace koine::sqs
