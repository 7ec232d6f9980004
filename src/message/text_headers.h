#pragma once

#include <array>
#include <functional>

#include "message/message.h"
#include "message/property.h"

// For the doors whose messages have named bytes or text, and no properties beside them.

namespace koine {

struct TextProperty {
  std::string_view name;
  std::optional<std::string> Message::* neutral;
};

/// The headers that stand for properties. Not the user id, which other doors check against the
/// sender's login.
inline constexpr std::array<TextProperty, 7> text_properties{{
    {"content-type", &Message::content_type},
    {"content-encoding", &Message::content_encoding},
    {"correlation-id", &Message::correlation_id},
    {"reply-to", &Message::reply_to},
    {"type", &Message::type},
    {"message-id", &Message::message_id},
    {"app-id", &Message::app_id},
}};

/// The header in which the key of a log's record reaches the doors that know no keys.
inline constexpr std::string_view key_header = "message-key";

/// Sets the property that a header of this name stands for, if any, and if the text is short.
void lift_property(Message& message, std::string_view name, std::string_view text);

/// Adds a header that is text if it is UTF-8, and lifts it.
void add_untyped_header(Message& message, std::string_view name, ByteView value);

/// The same header, as a filter sees it.
[[nodiscard]] Property untyped_property(ByteView value);

/// A producer's time in milliseconds, unless it is one that other doors' clients would fail on.
[[nodiscard]] std::optional<WallTime> as_timestamp(std::int64_t milliseconds);

/// Sets the `key_header`, if there is a key.
void put_key(Message& message, const std::optional<std::string>& key);
/// Removes the first `key_header`, and gives its bytes.
[[nodiscard]] std::optional<std::string> take_key(Message& message);

/// Shows the headers other than arrays and tables, and then each property that none of them stands
/// for. A null header has no value.
void for_each_text_header(
    const Message& message,
    const std::function<void(std::string_view name, std::optional<ByteView> value)>& visit);

}  // namespace koine
