#include "sdk/sqs/messages.h"

#include <algorithm>

#include "base/base64.h"
#include "base/digest.h"
#include "base/hex.h"
#include "base/text.h"
#include "message/text_headers.h"
#include "sdk/sqs/api.h"
#include "sdk/transport/ambient.h"
#include "wire/sqs/body_encoding.h"
#include "wire/sqs/characters.h"
#include "wire/sqs/message_codec.h"

namespace koine::sdk {
namespace {

constexpr std::chrono::seconds sqs_delay_max{900};
constexpr std::size_t fifo_id_size_max = 128;

/// Text that SQS takes as no group or de-duplication id is replaced by its digest.
std::string as_fifo_id(std::string_view text) {
  const bool is_allowed = !text.empty() && text.size() <= fifo_id_size_max &&
                          std::ranges::all_of(text, [](char it) { return it > ' ' && it <= '~'; });
  return is_allowed ? std::string(text) : to_hex(view_of(sha256(text)));
}

std::optional<std::string> deduplication_id(const Parcel& parcel, const SqsSettings& settings) {
  if (parcel.is_repeat) return random_uuid();
  if (settings.has_content_dedup) return std::nullopt;
  const Value* const header = find_field(parcel.properties.headers, "bq-message-id");
  const auto id = header != nullptr ? to_text(*header) : parcel.properties.message_id;
  return id ? as_fifo_id(*id) : random_uuid();
}

void add_attributes(SqsEntry& entry, const Message& message) {
  Buffer packed;
  sqs::pack_attributes_of(packed, message, [](std::string_view) { return true; });
  sqs::PackedAttributes attributes(packed.view());
  while (const std::optional<sqs::Attribute> attribute = attributes.next()) {
    Json& typed = entry.fields["MessageAttributes"][attribute->name];
    typed["DataType"] = attribute->type;
    if (attribute->is_binary())
      typed["BinaryValue"] = encode_base64(attribute->value);
    else
      typed["StringValue"] = attribute->value;
    entry.size += attribute->name.size() + attribute->type.size() + attribute->value.size();
  }
  for (const auto& [name, value] : message.headers) {
    if (!sqs::find_attribute(packed.view(), name) && !to_text(value).value_or("").empty())
      entry.left_out = name;
  }
}

void read_attribute(Parcel& parcel, std::string_view name, const Json& typed) {
  sqs::Attribute attribute{name, json_text(typed, "DataType"), json_text(typed, "StringValue")};
  std::string bytes;
  if (attribute.is_binary()) {
    bytes = decode_base64(json_text(typed, "BinaryValue")).value_or("");
    attribute.value = bytes;
  }
  if (name == sqs::encoding_attribute) {
    // Under a mark that does not fit, the body stays as it came.
    if (auto body = sqs::decoded_body(parcel.body, attribute)) {
      parcel.body = std::move(*body);
      parcel.properties.body_kind = BodyKind::Bytes;
    }
    return;
  }
  parcel.properties.headers.push_back({std::string(name), sqs::value_of(attribute)});
  if (!attribute.is_binary()) lift_property(parcel.properties, name, attribute.value);
}

}  // namespace

Outcome<SqsEntry> to_sqs_entry(const Parcel& parcel, std::string_view queue,
                               const SqsSettings& settings) {
  const bool is_fifo = settings.is_fifo || queue.ends_with(".fifo");
  SqsEntry entry;
  if (parcel.delay > Millis::zero()) {
    const auto delay = std::chrono::ceil<std::chrono::seconds>(parcel.delay);
    if (is_fifo) return unsupported("a message of a FIFO queue cannot have a delay of its own");
    if (delay > sqs_delay_max) {
      return unsupported("SQS keeps a delay of up to {} s, not {} s", sqs_delay_max.count(),
                         delay.count());
    }
    entry.fields["DelaySeconds"] = delay.count();
  }

  Message message = parcel.properties;
  message.body = parcel.body;
  if (is_fifo) {
    std::optional<std::string> group = parcel.key ? parcel.key : take_key(message);
    if (!group) group = settings.group_id.empty() ? queue : settings.group_id;
    entry.fields["MessageGroupId"] = as_fifo_id(*group);
    if (const auto id = deduplication_id(parcel, settings))
      entry.fields["MessageDeduplicationId"] = *id;
  } else {
    put_key(message, parcel.key);
  }
  add_attributes(entry, message);

  const std::optional<sqs::Attribute> mark = sqs::encoding_for(parcel.body);
  std::string body = mark ? sqs::encoded_body(parcel.body, *mark) : parcel.body;
  entry.size += body.size();
  entry.fields["MessageBody"] = std::move(body);
  return entry;
}

Delivery from_sqs_message(const Json& message) {
  Delivery delivery{.parcel = {.body = std::string(json_text(message, "Body")),
                               .properties = {.persistent = true, .body_kind = BodyKind::Text}}};
  Parcel& parcel = delivery.parcel;
  for (const auto& attribute : json_member(message, "MessageAttributes").items())
    read_attribute(parcel, attribute.key(), attribute.value());

  const Json& system = json_member(message, "Attributes");
  const std::string_view group = json_text(system, "MessageGroupId");
  parcel.key = group.empty() ? take_key(parcel.properties) : std::string(group);
  const auto count = parse_integer<std::int64_t>(json_text(system, "ApproximateReceiveCount"));
  delivery.redeliveries = std::max<std::int64_t>(count.value_or(1), 1) - 1;
  return delivery;
}

}  // namespace koine::sdk
