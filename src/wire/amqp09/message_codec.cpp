#include "wire/amqp09/message_codec.h"

#include <array>

#include "base/text.h"
#include "wire/amqp09/properties.h"
#include "wire/amqp09/timestamp.h"

namespace koine::amqp09 {
namespace {

struct TextProperty {
  std::optional<ShortString> Properties::* wire;
  std::optional<std::string> Message::* neutral;
  std::string_view overflow_header;
};

constexpr std::array<TextProperty, 8> text_properties{{
    {&Properties::message_id, &Message::message_id, "x-message-id"},
    {&Properties::correlation_id, &Message::correlation_id, "x-correlation-id"},
    {&Properties::reply_to, &Message::reply_to, "x-reply-to"},
    {&Properties::content_type, &Message::content_type, "x-content-type"},
    {&Properties::content_encoding, &Message::content_encoding, "x-content-encoding"},
    {&Properties::type, &Message::type, "x-type"},
    {&Properties::user_id, &Message::user_id, "x-user-id"},
    {&Properties::app_id, &Message::app_id, "x-app-id"},
}};

class MessageCodec final : public Codec {
 public:
  [[nodiscard]] Format format() const override { return Format::Amqp09; }

  [[nodiscard]] Message decode(const RawMessage& raw) const override {
    Message message{.body = raw.body};
    const std::optional<Properties> parsed = parse_properties(raw.head);
    if (!parsed) return message;
    const Properties& properties = *parsed;
    for (const TextProperty& text : text_properties) message.*text.neutral = properties.*text.wire;
    message.priority = properties.priority;
    if (properties.delivery_mode) {
      message.persistent = properties.delivery_mode == delivery_mode_persistent;
    }
    if (const auto ttl = parse_integer<std::int64_t>(properties.expiration.value_or(""))) {
      message.time_to_live = Millis(*ttl);
    }
    if (properties.timestamp) message.timestamp = from_timestamp(*properties.timestamp);
    if (properties.headers) message.headers = properties.headers->decode();
    return message;
  }

  [[nodiscard]] Property find_header(const RawMessage& raw, std::string_view name) const override {
    return find_property(peek_headers(raw.head), name);
  }
};

}  // namespace

const Codec& codec() {
  static const MessageCodec instance;
  return instance;
}

void write_head(Buffer& out, const Message& message) {
  Properties properties{.priority = message.priority};
  std::string headers = encode_table(message.headers);
  for (const TextProperty& text : text_properties) {
    const std::optional<std::string>& value = message.*text.neutral;
    if (!value) continue;
    if (value->size() <= short_string_size_max) {
      properties.*text.wire = *value;
    } else {
      headers += encode_table({{std::string(text.overflow_header), {*value}}});
    }
  }
  if (!headers.empty()) properties.headers = RawTable{headers};
  if (message.persistent) {
    properties.delivery_mode =
        *message.persistent ? delivery_mode_persistent : delivery_mode_transient;
  }
  std::string expiration;
  if (message.time_to_live) {
    expiration = std::to_string(message.time_to_live->count());
    properties.expiration = expiration;
  }
  if (message.timestamp) properties.timestamp = to_timestamp(*message.timestamp);
  write_properties(out, properties);
}

}  // namespace koine::amqp09
