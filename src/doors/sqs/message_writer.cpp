#include "doors/sqs/message_writer.h"

#include <algorithm>

#include "access/delivery_headers.h"
#include "base/base64.h"
#include "core/trail.h"
#include "doors/sqs/receipt.h"
#include "envelope/crossing.h"
#include "wire/sqs/address.h"
#include "wire/sqs/body_encoding.h"
#include "wire/sqs/message_codec.h"
#include "wire/sqs/stored_head.h"

namespace koine::sqs {
namespace {

struct Outgoing {
  const Reception& reception;
  const Delivery& delivery;
  const StoredHead& head;
};

std::string millis_text(WallTime time) { return std::to_string(time.time_since_epoch().count()); }

std::string dead_letter_source(const Outgoing& it) {
  if (it.delivery.trail.empty()) return {};
  const Trail trail = decode_trail(it.delivery.trail);
  return trail.deaths.empty() ? "" : queue_arn(it.reception.region, trail.deaths.front().queue);
}

struct SystemAttribute {
  std::string_view name;
  /// Empty if the message has none.
  std::string (*value)(const Outgoing&);
};

constexpr std::array<SystemAttribute, 9> system_attributes{{
    {"SenderId",
     [](const Outgoing& it) {
       return std::string(it.head.sender.empty() ? account_id : it.head.sender);
     }},
    {"SentTimestamp", [](const Outgoing& it) { return millis_text(it.head.sent_at); }},
    {"ApproximateReceiveCount",
     [](const Outgoing& it) { return std::to_string(it.delivery.lease.delivery); }},
    {"ApproximateFirstReceiveTimestamp",
     [](const Outgoing& it) { return millis_text(it.delivery.first_delivered_at); }},
    {"SequenceNumber",
     [](const Outgoing& it) {
       return it.reception.is_fifo ? std::to_string(it.head.sequence_number) : "";
     }},
    {"MessageDeduplicationId",
     [](const Outgoing& it) { return std::string(it.head.deduplication_id); }},
    {"MessageGroupId", [](const Outgoing& it) { return std::string(it.head.group_id); }},
    {"AWSTraceHeader", [](const Outgoing& it) { return std::string(it.head.trace_header); }},
    {"DeadLetterQueueSourceArn", dead_letter_source},
}};

void add_system_attributes(Reply& reply, const Outgoing& message) {
  bool is_open = false;
  for (std::size_t index = 0; index < system_attributes.size(); ++index) {
    if (((message.reception.system_attributes >> index) & 1U) == 0) continue;
    const std::string value = system_attributes[index].value(message);
    if (value.empty()) continue;
    if (!std::exchange(is_open, true)) reply.open_map("Attributes", "Attribute");
    reply.add_entry(system_attributes[index].name, value);
  }
  if (is_open) reply.close();
}

bool is_asked_for(const Reception& reception, std::string_view name) {
  return std::ranges::any_of(reception.attribute_patterns, [name](std::string_view pattern) {
    if (pattern == "All" || pattern == "*" || pattern == name) return true;
    return pattern.ends_with(".*") && name.starts_with(pattern.substr(0, pattern.size() - 2));
  });
}

/// Some SDKs fail on an empty map, and on the MD5 of nothing.
void add_attributes(Reply& reply, ByteView packed) {
  if (packed.empty()) return;
  reply.add_hex("MD5OfMessageAttributes", view_of(md5(packed)));
  reply.open_map("MessageAttributes", "MessageAttribute");
  PackedAttributes attributes(packed);
  while (const std::optional<Attribute> attribute = attributes.next()) {
    reply.open_entry(attribute->name);
    if (attribute->is_binary()) {
      reply.add("BinaryValue", encode_base64(attribute->value));
    } else {
      reply.add("StringValue", attribute->value);
    }
    reply.add("DataType", attribute->type);
    reply.close();
  }
  reply.close();
}

/// The mark of an encoded body is always among them: without it the body would mislead.
void pack_own_attributes(Buffer& out, const Reception& reception, const StoredHead& head) {
  PackedAttributes attributes(head.attributes);
  while (const std::optional<Attribute> attribute = attributes.next()) {
    if (attribute->name == encoding_attribute || is_asked_for(reception, attribute->name)) {
      pack(out, *attribute);
    }
  }
}

/// Its id comes from its place in the queue, and so is the same at every delivery.
StoredHead head_for_foreign(const Delivery& delivery) {
  const std::uint64_t number =
      Commons::sequence_number_at(delivery.stored_at, delivery.lease.offset);
  return {.id = uuid_from(number, (delivery.lease.lane << 40) ^ delivery.lease.offset),
          .sequence_number = number,
          .sent_at = delivery.stored_at,
          .group_id = delivery.ordering_key};
}

}  // namespace

std::uint32_t system_attributes_named(std::string_view name) {
  if (name == "All") return UINT32_MAX;
  const auto* found = std::ranges::find(system_attributes, name, &SystemAttribute::name);
  return found == system_attributes.end() ? 0 : 1U << (found - system_attributes.begin());
}

void add_message(const HostHandle& handle, Commons& commons, const Reception& reception,
                 const Delivery& delivery) {
  const RawMessage& raw = delivery.message;
  const std::optional<StoredHead> own =
      raw.format == Format::Sqs ? parse_stored_head(raw.head) : std::nullopt;
  const StoredHead head = own ? *own : head_for_foreign(delivery);
  Buffer& attributes = commons.attributes;
  attributes.clear();
  ByteView body = raw.body;
  std::string unwrapped;
  const Table amended = amended_headers_of(delivery);
  if (own && amended.empty()) {
    pack_own_attributes(attributes, reception, head);
  } else {
    Message neutral = handle.decode(raw);
    overlay(neutral.headers, amended);
    envelope::cross(neutral, raw.format, envelope::Binding::Sqs, unwrapped);
    body = neutral.body;
    pack_attributes_of(attributes, neutral,
                       [&](std::string_view name) { return is_asked_for(reception, name); });
  }
  std::string encoded;
  if (const auto mark = find_attribute(attributes.view(), encoding_attribute)) {
    body = encoded = encoded_body(body, *mark);
  }
  Reply& reply = commons.reply;
  reply.open_item();
  reply.add("MessageId", view_of(text_of(head.id)));
  reply.add_hex("ReceiptHandle", view_of(to_bytes({delivery.lease, handle.wall_time()})));
  reply.add_hex("MD5OfBody", view_of(own ? head.body_md5 : md5(body)));
  reply.add("Body", body);
  add_system_attributes(reply, {reception, delivery, head});
  add_attributes(reply, attributes.view());
  reply.close();
}

}  // namespace koine::sqs
