#include "message/text_headers.h"

#include <algorithm>

#include "base/utf8.h"

namespace koine {

void lift_property(Message& message, std::string_view name, std::string_view text) {
  constexpr std::size_t lifted_size_max = 255;
  if (text.size() > lifted_size_max) return;
  for (const TextProperty& property : text_properties) {
    if (name == property.name) message.*property.neutral = text;
  }
}

void add_untyped_header(Message& message, std::string_view name, ByteView value) {
  if (!is_utf8(value)) {
    message.headers.push_back({std::string(name), {Binary{std::string(value)}}});
    return;
  }
  message.headers.push_back({std::string(name), {std::string(value)}});
  lift_property(message, name, value);
}

Property untyped_property(ByteView value) {
  return is_utf8(value) ? Property{Property::Untyped{value}} : Property{Property::Opaque{}};
}

std::optional<WallTime> as_timestamp(std::int64_t milliseconds) {
  constexpr std::int64_t end_of_year_9999 = 253'402'300'799'999;
  if (milliseconds < 0 || milliseconds > end_of_year_9999) return std::nullopt;
  return WallTime(Millis(milliseconds));
}

void put_key(Message& message, const std::optional<std::string>& key) {
  if (key) overlay(message.headers, {{std::string(key_header), {*key}}});
}

std::optional<std::string> take_key(Message& message) {
  const auto found = std::ranges::find(message.headers, key_header, &Field::name);
  if (found == message.headers.end() || found->value.get_if<Value::Null>() != nullptr) {
    return std::nullopt;
  }
  std::optional<std::string> key = to_text(found->value);
  if (key) message.headers.erase(found);
  return key;
}

void for_each_text_header(
    const Message& message,
    const std::function<void(std::string_view name, std::optional<ByteView> value)>& visit) {
  for (const auto& [name, value] : message.headers) {
    if (value.get_if<Value::Null>() != nullptr) {
      visit(name, std::nullopt);
    } else if (const std::optional<std::string> text = to_text(value)) {
      visit(name, *text);
    }
  }
  for (const TextProperty& property : text_properties) {
    const std::optional<std::string>& text = message.*property.neutral;
    if (text && find_field(message.headers, property.name) == nullptr) visit(property.name, *text);
  }
}

}  // namespace koine
