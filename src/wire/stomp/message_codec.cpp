#include "wire/stomp/message_codec.h"

#include <algorithm>
#include <array>
#include <vector>

#include "base/text.h"
#include "wire/stomp/address.h"
#include "wire/stomp/stored_head.h"

namespace koine::stomp {
namespace {

struct TextProperty {
  std::string_view header;
  std::optional<std::string> Message::* neutral;
};

constexpr std::array<TextProperty, 7> text_properties{{
    {"content-type", &Message::content_type},
    {"content-encoding", &Message::content_encoding},
    {"correlation-id", &Message::correlation_id},
    {"amqp-message-id", &Message::message_id},
    {"type", &Message::type},
    {"user-id", &Message::user_id},
    {"app-id", &Message::app_id},
}};

std::optional<Millis> parse_millis(std::string_view text) {
  const auto count = parse_integer<std::int64_t>(text);
  if (!count || *count < 0) return std::nullopt;
  return Millis(*count);
}

/// RabbitMQ counts seconds and Artemis milliseconds. The boundary is the year 5138 in the one and
/// 1973 in the other.
std::optional<WallTime> parse_timestamp(std::string_view text) {
  constexpr Millis boundary(100'000'000'000);
  const std::optional<Millis> count = parse_millis(text);
  if (!count) return std::nullopt;
  return WallTime(*count < boundary ? *count * 1000 : *count);
}

std::optional<std::string> parse_reply_queue(std::string_view text) {
  Address address;
  if (!parse_address(text, address) || address.form == Address::Form::Exchange ||
      address.form == Address::Form::TempQueue) {
    return std::nullopt;
  }
  return std::move(address.name);
}

std::optional<bool> parse_flag(std::string_view text) {
  if (text != "true" && text != "false") return std::nullopt;
  return text == "true";
}

template <typename T>
bool assign(std::optional<T>& property, std::optional<T> value) {
  property = std::move(value);
  return property.has_value();
}

bool read_property(const Header& header, Message& message) {
  const auto& [name, value] = header;
  for (const TextProperty& text : text_properties) {
    if (name == text.header) return assign<std::string>(message.*text.neutral, std::string(value));
  }
  if (name == "reply-to") return assign(message.reply_to, parse_reply_queue(value));
  if (name == "persistent") return assign(message.persistent, parse_flag(value));
  if (name == "priority") return assign(message.priority, parse_integer<std::uint8_t>(value));
  if (name == "expiration") return assign(message.time_to_live, parse_millis(value));
  if (name == "timestamp") return assign(message.timestamp, parse_timestamp(value));
  return false;
}

/// Artemis's `expires` is a moment, so it gives a time to live only beside a timestamp.
void read_expires(Message& message) {
  const Value* expires = find_field(message.headers, "expires");
  if (expires == nullptr || message.time_to_live || !message.timestamp) return;
  const Millis moment = parse_millis(*expires->get_if<std::string>()).value_or(Millis(0));
  if (moment == Millis(0)) return;
  message.time_to_live = std::max(Millis(0), WallTime(moment) - *message.timestamp);
}

class MessageCodec final : public Codec {
 public:
  [[nodiscard]] Format format() const override { return Format::Stomp; }

  [[nodiscard]] Message decode(const RawMessage& raw) const override {
    StoredHeadReader head(raw.head);
    Message message{.body_kind = head.body_kind(), .body = raw.body};
    std::vector<std::string_view> seen;
    while (const std::optional<Header> header = head.next()) {
      if (std::ranges::find(seen, header->name) != seen.end()) continue;
      seen.push_back(header->name);
      if (read_property(*header, message)) continue;
      message.headers.push_back({std::string(header->name), {std::string(header->value)}});
    }
    if (!head.ok()) return {.body = raw.body};
    read_expires(message);
    return message;
  }

  [[nodiscard]] Property find_header(const RawMessage& raw, std::string_view name) const override {
    StoredHeadReader head(raw.head);
    while (const std::optional<Header> header = head.next()) {
      if (header->name == name) return {Property::Untyped{header->value}};
    }
    return {};
  }
};

/// Some clients trim names, and some take the last of repeated headers.
bool passes_for_brokers(std::string_view name) {
  name = trimmed(name);
  return name == "subscription" || name == "message-id" || name == "ack" || name == "destination" ||
         name == "content-length" || name == "redelivered";
}

void finish_body(FrameWriter& frame, BodyKind kind, ByteView body) {
  if (kind == BodyKind::Text && body.find('\0') == ByteView::npos) {
    frame.finish(body);
  } else {
    frame.finish_sized(body);
  }
}

/// Returns the names that it used.
std::vector<std::string_view> add_properties(FrameWriter& frame, const Message& message) {
  std::vector<std::string_view> names;
  const auto add = [&](std::string_view name, std::string_view value) {
    frame.add(name, value);
    names.push_back(name);
  };
  for (const TextProperty& text : text_properties) {
    if (const auto& value = message.*text.neutral) add(text.header, *value);
  }
  if (message.reply_to && !message.reply_to->empty()) {
    add("reply-to", std::string(reply_queue_prefix) + *message.reply_to);
  }
  if (message.persistent) add("persistent", *message.persistent ? "true" : "false");
  if (message.priority) add("priority", std::to_string(*message.priority));
  if (message.time_to_live) add("expiration", std::to_string(message.time_to_live->count()));
  if (message.timestamp) {
    add("timestamp", std::to_string(message.timestamp->time_since_epoch().count() / 1000));
  }
  return names;
}

}  // namespace

const Codec& codec() {
  static const MessageCodec instance;
  return instance;
}

void finish_message(FrameWriter& frame, const RawMessage& message, const Table& added,
                    bool drops_time_to_live) {
  StoredHeadReader head(message.head);
  while (const std::optional<Header> header = head.next()) {
    const std::string_view name = trimmed(header->name);
    if (passes_for_brokers(name) || find_field(added, name) != nullptr) continue;
    if (drops_time_to_live && (name == "expiration" || name == "expires")) continue;
    frame.add(header->name, header->value);
  }
  for (const auto& [name, value] : added) {
    if (const std::optional<std::string> text = to_text(value)) frame.add(name, *text);
  }
  finish_body(frame, head.body_kind(), message.body);
}

void finish_message(FrameWriter& frame, const Message& message) {
  const std::vector<std::string_view> properties = add_properties(frame, message);
  for (const auto& [name, value] : message.headers) {
    // Only the property has been checked against the sender's login.
    if (trimmed(name) == "user-id" || passes_for_brokers(name)) continue;
    if (std::ranges::find(properties, name) != properties.end()) continue;
    if (const std::optional<std::string> text = to_text(value)) frame.add(name, *text);
  }
  finish_body(frame, message.body_kind, message.body);
}

}  // namespace koine::stomp
