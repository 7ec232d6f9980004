#include "wire/bmq/message_codec.h"

#include <array>

namespace koine::bmq {
namespace {

struct TextProperty {
  std::string_view name;
  std::optional<std::string> Message::* neutral;
};

/// A longer one is only a header.
constexpr std::size_t lifted_size_max = 255;

// Not the user id, which other doors check against the sender's login.
constexpr std::array<TextProperty, 7> text_properties{{
    {"message_id", &Message::message_id},
    {"correlation_id", &Message::correlation_id},
    {"reply_to", &Message::reply_to},
    {"content_type", &Message::content_type},
    {"content_encoding", &Message::content_encoding},
    {"type", &Message::type},
    {"app_id", &Message::app_id},
}};

class MessageCodec final : public Codec {
 public:
  [[nodiscard]] Format format() const override { return Format::Bmq; }

  [[nodiscard]] Message decode(const RawMessage& raw) const override {
    const std::optional<StoredHead> head = parse_stored_head(raw.head);
    if (!head) return {.body = raw.body};
    Message message{.message_id = to_hex(head->guid),
                    .persistent = true,
                    .headers = head->properties.to_table(),
                    .body = raw.body};
    for (const TextProperty& text : text_properties) {
      const std::optional<PropertyView> found = head->properties.find(text.name);
      if (found && found->type == PropertyType::String && found->bytes.size() <= lifted_size_max) {
        message.*text.neutral = found->bytes;
      }
    }
    return message;
  }

  [[nodiscard]] Property find_header(const RawMessage& raw, std::string_view name) const override {
    const std::optional<StoredHead> head = parse_stored_head(raw.head);
    const std::optional<PropertyView> found = head ? head->properties.find(name) : std::nullopt;
    if (!found) return {};
    if (found->type == PropertyType::Bool) return {found->integer() != 0};
    if (found->type == PropertyType::String) return {found->bytes};
    if (found->type == PropertyType::Binary) return {Property::Opaque{}};
    return {found->integer()};
  }
};

}  // namespace

const Codec& codec() {
  static const MessageCodec instance;
  return instance;
}

void write_stored_head(Buffer& out, const StoredHead& head) {
  out.append(bytes_of(head.guid));
  head.properties.write(out, PropertyStyle::New);
}

std::optional<StoredHead> parse_stored_head(ByteView head) {
  if (head.size() < guid_size) return std::nullopt;
  if (head.size() == guid_size) return StoredHead{load_guid(head)};
  const auto properties = Properties::parse(head.substr(guid_size), PropertyStyle::New);
  if (!properties) return std::nullopt;
  return StoredHead{load_guid(head), *properties};
}

Table properties_of(Message message) {
  Table table = std::move(message.headers);
  for (Field& field : table) {
    // Some senders give every small number one byte, which clients would show as a character.
    if (const auto* byte = field.value.get_if<std::int8_t>()) field.value = {std::int16_t{*byte}};
  }
  for (const TextProperty& text : text_properties) {
    if (std::optional<std::string>& value = message.*text.neutral) {
      table.push_back({std::string(text.name), {std::move(*value)}});
    }
  }
  return table;
}

}  // namespace koine::bmq
