#include "admin/rabbitmq/properties.h"

#include <array>

#include "admin/calls/posted_head.h"
#include "base/text.h"
#include "wire/amqp09/field_table.h"
#include "wire/amqp09/properties.h"

namespace koine::admin::rabbitmq {
namespace {

using amqp09::Properties;

struct TextField {
  std::string_view name;
  std::optional<amqp09::ShortString> Properties::* member;
};

constexpr std::array<TextField, 10> text_fields{{
    {"content_type", &Properties::content_type},
    {"content_encoding", &Properties::content_encoding},
    {"correlation_id", &Properties::correlation_id},
    {"reply_to", &Properties::reply_to},
    {"expiration", &Properties::expiration},
    {"message_id", &Properties::message_id},
    {"type", &Properties::type},
    {"user_id", &Properties::user_id},
    {"app_id", &Properties::app_id},
    {"cluster_id", &Properties::cluster_id},
}};

template <typename Number>
void read_number(const JsonObject& given, std::string_view name, std::optional<Number>& property) {
  const Value* value = given.find(name);
  if (value == nullptr) return;
  property = parse_integer<Number>(to_text(*value).value_or(""));
  if (!property) {
    given.fail(name, fmt::format("must be a whole number from 0 to {}",
                                 std::numeric_limits<Number>::max()));
  }
}

}  // namespace

Json properties_shape(ByteView head) {
  const Properties properties = amqp09::parse_properties(head).value_or(Properties{});
  Json shape = Json::object();
  for (const auto& [name, member] : text_fields) {
    if (properties.*member) shape[name] = *(properties.*member);
  }
  if (properties.headers) shape["headers"] = json_of(properties.headers->decode());
  if (properties.delivery_mode) shape["delivery_mode"] = *properties.delivery_mode;
  if (properties.priority) shape["priority"] = *properties.priority;
  if (properties.timestamp) shape["timestamp"] = *properties.timestamp;
  return shape;
}

void write_given_head(Buffer& out, const JsonObject& given, const Table& headers) {
  Properties properties;
  for (const auto& [name, member] : text_fields) {
    const Value* value = given.find(name);
    if (value == nullptr) continue;
    const auto* text = value->get_if<std::string>();
    if (text != nullptr && text->size() <= amqp09::short_string_size_max) {
      properties.*member = *text;
    } else {
      given.fail(name, "must be text of at most 255 bytes");
    }
  }
  read_number(given, "delivery_mode", properties.delivery_mode);
  read_number(given, "priority", properties.priority);
  read_number(given, "timestamp", properties.timestamp);
  if (has_long_name({headers})) given.fail("headers", "have a name of more than 255 bytes");
  const std::string fields = amqp09::encode_table(headers);
  if (given.find("headers") != nullptr) properties.headers = amqp09::RawTable{fields};
  amqp09::write_properties(out, properties);
}

}  // namespace koine::admin::rabbitmq
