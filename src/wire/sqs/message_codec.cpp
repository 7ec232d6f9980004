#include "wire/sqs/message_codec.h"

#include <fmt/core.h>

#include <charconv>
#include <map>

#include "base/text.h"
#include "message/text_headers.h"
#include "wire/sqs/body_encoding.h"
#include "wire/sqs/characters.h"
#include "wire/sqs/stored_head.h"

namespace koine::sqs {
namespace {

constexpr std::string_view group_header = "message-group-id";

double to_double(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::string_view type_for(const Value& value, std::string_view text) {
  if (value.get_if<Binary>() != nullptr || !is_carriable(text)) return "Binary";
  return value.get_if<std::string>() == nullptr && is_number(text) ? "Number" : "String";
}

class MessageCodec final : public Codec {
 public:
  [[nodiscard]] Format format() const override { return Format::Sqs; }

  [[nodiscard]] Message decode(const RawMessage& raw) const override {
    const std::optional<StoredHead> head = parse_stored_head(raw.head);
    if (!head) return {.body = raw.body};
    Message message{.message_id = std::string(view_of(text_of(head->id))),
                    .persistent = true,
                    .timestamp = head->sent_at,
                    .body_kind = BodyKind::Text,
                    .body = raw.body};
    PackedAttributes attributes(head->attributes);
    while (const std::optional<Attribute> attribute = attributes.next()) {
      if (attribute->name == encoding_attribute) {
        message.body_kind = BodyKind::Bytes;
        continue;
      }
      message.headers.push_back({std::string(attribute->name), value_of(*attribute)});
      if (!attribute->is_binary()) lift_property(message, attribute->name, attribute->value);
    }
    if (!head->group_id.empty() && find_field(message.headers, group_header) == nullptr) {
      message.headers.push_back({std::string(group_header), {std::string(head->group_id)}});
    }
    return message;
  }

  [[nodiscard]] Property find_header(const RawMessage& raw, std::string_view name) const override {
    const std::optional<StoredHead> head = parse_stored_head(raw.head);
    if (!head || name == encoding_attribute) return {};
    const std::optional<Attribute> found = find_attribute(head->attributes, name);
    if (!found) {
      return name == group_header && !head->group_id.empty() ? Property{head->group_id}
                                                             : Property{};
    }
    if (found->is_binary()) return {Property::Opaque{}};
    if (!found->is_number()) return {found->value};
    if (const auto integer = parse_integer<std::int64_t>(found->value)) return {*integer};
    return {to_double(found->value)};
  }
};

}  // namespace

Value value_of(const Attribute& attribute) {
  const std::string_view text = attribute.value;
  if (attribute.is_binary()) return {Binary{std::string(text)}};
  if (attribute.is_number()) {
    const auto integer = parse_integer<std::int64_t>(text);
    if (integer && std::to_string(*integer) == text) return {*integer};
    if (const double real = to_double(text); fmt::format("{}", real) == text) return {real};
  }
  return {std::string(text)};
}

const Codec& codec() {
  static const MessageCodec instance;
  return instance;
}

void pack_attributes_of(Buffer& out, const Message& message,
                        const std::function<bool(std::string_view name)>& is_wanted) {
  std::map<std::string_view, std::pair<std::string_view, std::string>> chosen;
  if (const std::optional<Attribute> mark = encoding_for(message.body)) {
    chosen[mark->name] = {mark->type, std::string(mark->value)};
  }
  const auto offer = [&](std::string_view name, const Value& value) {
    if (chosen.size() == attribute_count_max || name == encoding_attribute) return;
    if (!is_attribute_name(name) || !is_wanted(name)) return;
    std::string text = to_text(value).value_or("");
    if (text.empty()) return;
    const std::string_view type = type_for(value, text);
    chosen.try_emplace(name, type, std::move(text));
  };
  for (const auto& [name, value] : message.headers) offer(name, value);
  for (const TextProperty& text : text_properties) {
    if (const auto& value = message.*text.neutral) offer(text.name, {*value});
  }
  for (const auto& [name, typed] : chosen) pack(out, {name, typed.first, typed.second});
}

}  // namespace koine::sqs
