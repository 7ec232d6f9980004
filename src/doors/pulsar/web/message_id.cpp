#include "doors/pulsar/web/message_id.h"

#include <algorithm>

#include "base/base64.h"

namespace koine::pulsar {

std::string text_of(MessageId id) {
  std::string bytes;
  return encode_base64(encode(bytes, id));
}

std::optional<MessageId> parse_message_id(std::string_view text) {
  // A plus sign that was not escaped in a query.
  std::string mended(text);
  std::ranges::replace(mended, ' ', '+');
  const std::string bytes = decode_base64(mended).value_or("");
  MessageId id;
  if (bytes.empty() || !decode(bytes, id)) return std::nullopt;
  return id;
}

}  // namespace koine::pulsar
