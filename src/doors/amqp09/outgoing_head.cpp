#include "doors/amqp09/outgoing_head.h"

#include "access/delivery_headers.h"
#include "doors/amqp09/session.h"
#include "wire/amqp09/content.h"
#include "wire/amqp09/message_codec.h"
#include "wire/amqp09/properties.h"

namespace koine::amqp09 {

namespace {

ByteView full_head(const Delivery& delivery, const HostHandle& host, Buffer& scratch) {
  const RawMessage& raw = delivery.message;
  scratch.clear();
  if (raw.format != Format::Amqp09) {
    write_head(scratch, host.decode(delivery));
    return scratch.view();
  }
  if (!may_have_delivery_headers(delivery)) return raw.head;
  const DeliveryHeaders added = delivery_headers(delivery);
  if (added.headers.empty()) return raw.head;
  Properties properties = parse_properties(raw.head).value_or(Properties{});
  std::string fields(properties.headers.value_or(RawTable{}).fields);
  for (const Field& field : added.headers) fields = without_field(fields, field.name);
  fields += encode_table(added.headers);
  properties.headers = RawTable{fields};
  if (added.drops_time_to_live) properties.expiration.reset();
  write_properties(scratch, properties);
  return scratch.view();
}

}  // namespace

ByteView outgoing_head(const Delivery& delivery, const HostHandle& host, Buffer& scratch) {
  const ByteView head = full_head(delivery, host, scratch);
  if (header_frame_size(head) <= frame_size_max) return head;
  // No client could take it, so this delivery goes without what the broker would add.
  if (delivery.message.format == Format::Amqp09 &&
      header_frame_size(delivery.message.head) <= frame_size_max) {
    return delivery.message.head;
  }
  Message message = host.decode(delivery.message);
  message.headers.clear();
  scratch.clear();
  write_head(scratch, message);
  return scratch.view();
}

}  // namespace koine::amqp09
