#include "fuzz/target.h"
#include "wire/amqp09/message_codec.h"
#include "wire/amqp09/properties.h"
#include "wire/bmq/control_codec.h"
#include "wire/bmq/data.h"
#include "wire/bmq/message_codec.h"
#include "wire/bmq/receipts.h"
#include "wire/bmq/uri.h"

namespace koine::fuzz {
namespace {

void fuzz_bmq_control(ByteView input) {
  for (const bmq::Encoding encoding : {bmq::Encoding::Ber, bmq::Encoding::Json}) {
    const bmq::Event event{{bmq::EventType::Control, encoding}, input};
    std::ignore = bmq::parse_negotiation(event);
    const std::optional<bmq::Control> control = bmq::parse_control(event);
    if (!control) continue;
    if (const auto* open = std::get_if<bmq::OpenQueue>(&control->body)) {
      const Result<bmq::Uri> uri = bmq::parse_uri(open->handle.uri);
      KOINE_CHECK(!uri || uri->text() == open->handle.uri);
    }
    for (const bmq::Encoding other : {bmq::Encoding::Ber, bmq::Encoding::Json}) {
      Buffer out;
      bmq::write_control(out, other, *control);
      const auto again = bmq::parse_control(std::get<bmq::Event>(bmq::parse_event(out.view())));
      KOINE_CHECK(again && again->body.index() == control->body.index());
    }
  }
}

/// Whatever is taken in must be stored whole, and be readable by an AMQP client.
void store_bmq_message(const bmq::DataMessage& message) {
  Decompressor decompressor;
  const auto content = bmq::unpack(message, decompressor, 8 * kibibyte);
  if (!content) return;
  Buffer head;
  bmq::write_stored_head(head, {message.guid, content->properties});
  const Message decoded = bmq::codec().decode({.format = Format::Bmq, .head = head.view()});
  KOINE_CHECK(decoded.headers == content->properties.to_table());
  Buffer shown;
  amqp09::write_head(shown, decoded);
  KOINE_CHECK(amqp09::parse_properties(shown.view()).has_value());
}

void fuzz_bmq_data(ByteView input) {
  std::ignore = bmq::parse_event(input);
  std::ignore = bmq::for_each_entry(input, [](ByteView entry) {
    std::ignore = bmq::parse_ack(entry);
    std::ignore = bmq::parse_confirm(entry);
  });
  for (const auto& message : {bmq::parse_put(input), bmq::parse_push(input)}) {
    if (!message) continue;
    std::ignore = bmq::parse_subscription_ids(message->options);
    store_bmq_message(*message);
  }
}

std::vector<std::string> bmq_control_seeds() {
  bmq::ConfigureStream configure;
  configure.stream.subscriptions = {{1, {bmq::ExpressionVersion::One, "x > 0"}, {{9, 99, 0, 1}}}};
  const bmq::OpenQueue open{{.uri = "bmq://d.~t/q?id=a", .sub_id_info = bmq::SubIdInfo{1, "a"}}};
  std::vector<std::string> seeds;
  for (const bmq::Encoding encoding : {bmq::Encoding::Ber, bmq::Encoding::Json}) {
    for (const bmq::Control& control : {bmq::Control{1, open}, bmq::Control{2, configure}}) {
      Buffer out;
      bmq::write_control(out, encoding, control);
      seeds.emplace_back(out.view().substr(bmq::event_header_size));
    }
  }
  return seeds;
}

std::vector<std::string> bmq_data_seeds() {
  std::vector<std::string> seeds;
  const std::string payload(2 * kibibyte, 'x');
  for (const bmq::PropertyStyle style : {bmq::PropertyStyle::Old, bmq::PropertyStyle::New}) {
    Buffer area;
    bmq::write_properties(area, {{"x", {std::int32_t{1}}}, {"type", {std::string("a")}}}, style);
    Buffer put;
    bmq::write_put(put, {0, {}, true, bmq::Compression::Zlib, style, area.view(), payload});
    Buffer push;
    bmq::write_push(push, {0, {}, 1, style, area.view(), "alice"});
    seeds.emplace_back(put.view());
    seeds.emplace_back(push.view());
  }
  return seeds;
}

}  // namespace

std::vector<Target> bmq_targets() {
  return {{"bmq_control", fuzz_bmq_control, bmq_control_seeds()},
          {"bmq_data", fuzz_bmq_data, bmq_data_seeds()}};
}

}  // namespace koine::fuzz
