#include "wire/amqp10/message_codec.h"

#include <algorithm>
#include <set>

#include "base/percent.h"
#include "base/utf8.h"
#include "wire/amqp10/reader.h"
#include "wire/amqp10/values.h"

namespace koine::amqp10 {
namespace {

constexpr std::string_view uuid_prefix = "urn:uuid:";
constexpr std::string_view type_annotation = "x-basic-type";
/// The type that RabbitMQ gives a message whose body is still encoded.
constexpr std::string_view encoded_body_type = "amqp-1.0";

using Text = std::optional<std::string>;

Text copy_of(std::optional<std::string_view> text) { return Text(text); }
Text copy_of(std::optional<Symbol> symbol) { return symbol ? Text(symbol->text) : std::nullopt; }

/// A binary id goes to a header instead.
Text read_id(Encoded encoded, std::string_view header, Table& headers) {
  const Item id = Item::of(encoded);
  if (const auto uuid = id.as_uuid()) return std::string(uuid_prefix) + to_string(*uuid);
  if (const auto number = id.as_unsigned()) return std::to_string(*number);
  if (id.is_binary()) headers.push_back({std::string(header), {Binary{std::string(id.data)}}});
  return copy_of(id.as_text());
}

void read_properties(const Properties& properties, Message& message) {
  message.message_id = read_id(properties.message_id, "x-message-id", message.headers);
  message.correlation_id = read_id(properties.correlation_id, "x-correlation-id", message.headers);
  if (properties.user_id) message.user_id = properties.user_id->bytes;
  message.to = properties.to;
  message.type = properties.subject;
  message.reply_to = properties.reply_to;
  if (message.reply_to && message.reply_to->starts_with(queue_address_prefix)) {
    message.reply_to = percent_decoded(properties.reply_to->substr(queue_address_prefix.size()));
  }
  message.content_type = copy_of(properties.content_type);
  message.content_encoding = copy_of(properties.content_encoding);
  message.timestamp = properties.creation_time;
  message.app_id = properties.group_id;
  message.reply_to_group = properties.reply_to_group_id;
}

class MessageCodec final : public Codec {
 public:
  [[nodiscard]] Format format() const override { return Format::Amqp10; }

  [[nodiscard]] Message decode(const RawMessage& raw) const override {
    const Sections sections = Sections::of(raw.head);
    ValueReader values;
    Message message{.headers = values.read_table(sections.application_properties),
                    .body = raw.body};
    for (Field& annotation : values.read_table(sections.annotations)) {
      if (!is_extension(annotation.name) || annotation.name == type_annotation) continue;
      if (annotation.name == "x-cc") annotation.name = "CC";
      message.headers.push_back(std::move(annotation));
    }
    if (const auto header = read_as<Header>(sections.header)) {
      message.persistent = header->durable;
      message.priority = header->priority;
      if (header->ttl) message.time_to_live = Millis(*header->ttl);
    }
    read_properties(read_as<Properties>(sections.properties).value_or(Properties{}), message);
    if (const auto type = sections.annotations.find(type_annotation).as_text()) message.type = type;
    if (!message.type) message.type = sections.annotations.find("x-opt-jms-type").as_text();
    if (!message.type && sections.has_encoded_body() && !raw.body.empty()) {
      message.type = encoded_body_type;
    }
    if (Item{.code = sections.body_code}.is_string()) message.body_kind = BodyKind::Text;
    return message;
  }

  [[nodiscard]] Property find_header(const RawMessage& raw, std::string_view name) const override {
    const Sections sections = Sections::of(raw.head);
    const Item own = sections.application_properties.find(name);
    return to_property(own.is_null() && is_extension(name) ? sections.annotations.find(name) : own);
  }
};

std::optional<std::string_view> if_utf8(const Text& text) {
  if (!text || !is_utf8(*text)) return std::nullopt;
  return *text;
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char it) { return static_cast<unsigned char>(it) < 0x80; });
}

std::optional<Symbol> if_ascii(const Text& text) {
  if (!text || !is_ascii(*text)) return std::nullopt;
  return Symbol{*text};
}

std::string encode_id(const Text& id, Style style) {
  if (!id) return {};
  // The Service Bus SDKs expect text.
  if (style != Style::ServiceBus && id->starts_with(uuid_prefix)) {
    if (const auto uuid = parse_uuid(id->substr(uuid_prefix.size()))) return encode(*uuid);
  }
  return is_utf8(*id) ? encode(std::string_view(*id)) : encode(Bytes{*id});
}

bool is_compound(const Value& value) {
  return value.get_if<Array>() != nullptr || value.get_if<Table>() != nullptr;
}

/// JMS and the Service Bus SDKs show only application properties, so for them all stays there
/// that can.
bool becomes_annotation(const Field& header, Style style) {
  return is_extension(header.name) && is_ascii(header.name) &&
         (style == Style::RabbitMq || header.name.starts_with("x-opt-") ||
          is_compound(header.value));
}

void write_annotations(Writer& writer, const Message& message, Style style) {
  const auto type = style == Style::RabbitMq ? if_utf8(message.type) : std::nullopt;
  const auto is_wanted = [style](const Field& it) { return becomes_annotation(it, style); };
  if (!type && std::ranges::none_of(message.headers, is_wanted)) return;
  writer.describe(Descriptor::MessageAnnotations);
  writer.map([&] {
    if (type) writer.entry(Symbol{type_annotation}, *type);
    std::set<std::string_view> names{type_annotation};
    for (const Field& header : message.headers) {
      if (!is_wanted(header) || !names.insert(header.name).second) continue;
      writer.put(Symbol{header.name});
      put_value(writer, header.value);
    }
  });
}

void write_properties(Writer& writer, const Message& message, Style style) {
  const std::string id = encode_id(message.message_id, style);
  const std::string correlation_id = encode_id(message.correlation_id, style);
  Text reply_to = message.reply_to;
  if (reply_to && style == Style::RabbitMq) {
    reply_to = std::string(queue_address_prefix) + percent_encoded(*reply_to);
  }
  writer.put(
      Properties{.message_id = {id},
                 .user_id = message.user_id ? std::optional(Bytes{*message.user_id}) : std::nullopt,
                 .to = if_utf8(message.to),
                 .subject = style == Style::RabbitMq ? std::nullopt : if_utf8(message.type),
                 .reply_to = if_utf8(reply_to),
                 .correlation_id = {correlation_id},
                 .content_type = if_ascii(message.content_type),
                 .content_encoding = if_ascii(message.content_encoding),
                 .creation_time = message.timestamp,
                 .group_id = if_utf8(message.app_id),
                 .reply_to_group_id = if_utf8(message.reply_to_group)});
}

}  // namespace

const Codec& codec() {
  static const MessageCodec instance;
  return instance;
}

void write_head(Buffer& out, const Message& message, Style style) {
  Writer writer(out);
  Header header{.durable = message.persistent.value_or(true), .priority = message.priority};
  if (message.time_to_live) {
    header.ttl = std::clamp<Millis::rep>(message.time_to_live->count(), 0, UINT32_MAX);
  }
  writer.put(header);
  write_annotations(writer, message, style);
  write_properties(writer, message, style);
  Table own;
  std::ranges::copy_if(message.headers, std::back_inserter(own), [style](const Field& it) {
    return !becomes_annotation(it, style) && !is_compound(it.value);
  });
  if (!own.empty()) {
    writer.describe(Descriptor::ApplicationProperties);
    writer.map([&] { put_entries(writer, own); });
  }
  if (message.type == encoded_body_type && is_encoded_body(message.body)) return;
  const bool is_text =
      style == Style::Artemis && message.body_kind == BodyKind::Text && is_utf8(message.body);
  writer.describe(is_text ? Descriptor::Value : Descriptor::Data);
  writer.begin_sized(is_text ? Code::String8 : Code::Binary8, message.body.size());
}

}  // namespace koine::amqp10
