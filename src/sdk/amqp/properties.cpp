#include "sdk/amqp/properties.h"

#include "message/text_headers.h"
#include "wire/amqp09/message_codec.h"

namespace koine::sdk::amqp {
namespace {

/// RabbitMQ would send copies to the queues that these name.
bool is_extra_route(const Field& field) {
  return (field.name == "CC" || field.name == "BCC") && field.value.get_if<Array>() != nullptr;
}

bool is_stamp(const Field& field) {
  return field.name == "x-death" || field.name.starts_with("x-first-death-") ||
         field.name.starts_with("x-last-death-") || field.name == "x-delivery-count" ||
         field.name == "x-acquired-count";
}

}  // namespace

Buffer write_properties(const Parcel& parcel, std::string_view user) {
  Message message = parcel.properties;
  message.persistent = message.persistent.value_or(true);
  // It would end the delay early, and dead-lettering removes it in any case.
  if (parcel.delay > Millis::zero()) message.time_to_live.reset();
  std::erase_if(message.headers, is_extra_route);
  put_key(message, parcel.key);
  // A broker refuses any name but the publisher's own.
  if (message.user_id && *message.user_id != user)
    overlay(message.headers, {{"x-user-id", {*std::exchange(message.user_id, std::nullopt)}}});
  Buffer encoded;
  amqp09::write_head(encoded, message);
  return encoded;
}

Delivery read_properties(ByteView encoded, bool is_redelivered) {
  Delivery delivery{.redeliveries = is_redelivered ? 1 : 0};
  Message& message = delivery.parcel.properties;
  message = amqp09::codec().decode({.format = Format::Amqp09, .head = encoded});
  if (const Value* count = find_field(message.headers, "x-delivery-count"); count && is_redelivered)
    delivery.redeliveries = std::max<std::int64_t>(count->as_integer().value_or(1), 1);
  std::erase_if(message.headers, is_stamp);
  delivery.parcel.key = take_key(message);
  return delivery;
}

}  // namespace koine::sdk::amqp
