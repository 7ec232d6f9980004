#include "doors/amqp09/outgoing.h"

#include "access/delivery_headers.h"
#include "doors/amqp09/session.h"
#include "envelope/crossing.h"
#include "wire/amqp09/content.h"
#include "wire/amqp09/message_codec.h"
#include "wire/amqp09/properties.h"

namespace koine::amqp09 {
namespace {

bool fits_a_frame(ByteView head) { return header_frame_size(head) <= frame_size_max; }

}  // namespace

// A head that no client could take goes without what the broker would add, and then without
// headers.
Content ContentMaker::content_of(const Delivery& delivery, const HostHandle& host) {
  const RawMessage& raw = delivery.message;
  if (raw.format == Format::Amqp09) {
    for (const ByteView head : {own_head(delivery), raw.head}) {
      if (fits_a_frame(head)) return {head, raw.body};
    }
  }
  return converted(delivery, host);
}

ByteView ContentMaker::own_head(const Delivery& delivery) {
  const RawMessage& raw = delivery.message;
  if (!may_have_delivery_headers(delivery)) return raw.head;
  const DeliveryHeaders added = delivery_headers(delivery);
  if (added.headers.empty()) return raw.head;
  Properties properties = parse_properties(raw.head).value_or(Properties{});
  std::string fields(properties.headers.value_or(RawTable{}).fields);
  for (const Field& field : added.headers) fields = without_field(fields, field.name);
  fields += encode_table(added.headers);
  properties.headers = RawTable{fields};
  if (added.drops_time_to_live) properties.expiration.reset();
  head_.clear();
  write_properties(head_, properties);
  return head_.view();
}

Content ContentMaker::converted(const Delivery& delivery, const HostHandle& host) {
  Message message = host.decode(delivery);
  envelope::cross(message, delivery.message.format, envelope::Binding::RabbitMq, body_);
  head_.clear();
  write_head(head_, message);
  if (!fits_a_frame(head_.view())) {
    message.headers.clear();
    head_.clear();
    write_head(head_, message);
  }
  return {head_.view(), message.body};
}

}  // namespace koine::amqp09
