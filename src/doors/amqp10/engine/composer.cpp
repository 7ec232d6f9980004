#include "doors/amqp10/engine/composer.h"

#include <algorithm>

#include "access/delivery_headers.h"
#include "envelope/crossing.h"
#include "wire/amqp10/reader.h"
#include "wire/amqp10/values.h"

namespace koine::amqp10 {
namespace {

constexpr std::size_t head_capacity_kept = 16 * kibibyte;

envelope::Binding binding_of(Style style) {
  switch (style) {
    case Style::Artemis: return envelope::Binding::Artemis;
    case Style::RabbitMq: return envelope::Binding::RabbitMq;
    case Style::ServiceBus: return envelope::Binding::ServiceBus;
  }
  KOINE_UNREACHABLE();
}

/// To BabelQueue, Artemis and Service Bus are two brokers, though they share this door.
bool has_another_binding(const Sections& sections, Style style) {
  const auto has = [&](std::string_view name) {
    return !sections.application_properties.find(name).is_null();
  };
  return (style != Style::Artemis && has("bq_schema_version")) ||
         (style != Style::ServiceBus && has("bq-schema-version"));
}

}  // namespace

Payload Composer::compose(const HostHandle& handle, const Delivery& delivery,
                          const Dresser& dresser) {
  RawMessage raw = delivery.message;
  const bool is_own = raw.format == Format::Amqp10;
  Sections sections = is_own ? Sections::of(raw.head) : Sections();
  if (!is_own || has_another_binding(sections, dresser.style())) {
    raw = convert(handle, delivery, dresser.style());
    sections = Sections::of(raw.head);
  }
  DeliveryHeaders added;
  if (may_have_delivery_headers(delivery)) {
    added = delivery_headers(delivery);
    dresser.revise(delivery, added.headers);
  }
  head_.reset(head_capacity_kept);
  Header header = read_as<Header>(sections.header).value_or(Header{});
  if (added.drops_time_to_live) header.ttl.reset();
  header.first_acquirer = !delivery.redelivered;
  header.delivery_count = delivery.failures;
  Writer writer(head_);
  writer.put(header);
  dresser.label(delivery, writer);

  added_.reset(head_capacity_kept);
  Writer annotations(added_);
  dresser.annotate(delivery, annotations);
  Table properties;
  for (Field& field : added.headers) {
    if (!is_extension(field.name)) {
      properties.push_back(std::move(field));
      continue;
    }
    annotations.put(Symbol{field.name});
    put_value(annotations, field.value);
  }
  merge(Descriptor::MessageAnnotations, sections.annotations, annotations.count());
  write_properties(sections.properties, delivery, dresser);
  added_.clear();
  Writer entries(added_);
  put_entries(entries, properties);
  merge(Descriptor::ApplicationProperties, sections.application_properties, entries.count());
  sections.open_body(head_, raw.body.size());
  return {head_.view(), raw.body, sections.footer};
}

RawMessage Composer::convert(const HostHandle& handle, const Delivery& delivery, Style style) {
  Message message = handle.decode(delivery.message);
  const bool is_envelope =
      envelope::cross(message, delivery.message.format, binding_of(style), converted_body_);
  if (is_envelope && style == Style::Artemis && message.type) {
    message.headers.push_back(
        {std::string(envelope::jms_type_annotation), {*std::exchange(message.type, std::nullopt)}});
  }
  if (!delivery.ordering_key.empty()) message.app_id = delivery.ordering_key;
  converted_.reset(head_capacity_kept);
  write_head(converted_, message, style);
  return {.format = Format::Amqp10, .head = converted_.view(), .body = message.body};
}

void Composer::write_properties(const Item& own, const Delivery& delivery, const Dresser& dresser) {
  Item own_id;
  const std::string id =
      Elements(own).next(own_id) && !own_id.is_null() ? "" : dresser.id_for(delivery);
  if (id.empty()) {
    head_.append(own.whole);
    return;
  }
  const std::string encoded = encode(id);
  Properties properties = read_as<Properties>(own).value_or(Properties{});
  properties.message_id = {encoded};
  Writer(head_).put(properties);
}

void Composer::merge(Descriptor kind, const Item& own, std::uint32_t added_count) {
  if (added_count == 0) {
    head_.append(own.whole);
    return;
  }
  Writer writer(head_);
  writer.describe(kind);
  writer.map([&] {
    added_names_.clear();
    // The first of a name counts, so what a dialect says comes before what a consumer added.
    const auto copy_if_new = [&](const Item& key, const Item& value, bool is_added) {
      const std::string_view name = key.as_text().value_or("");
      const auto place = std::ranges::lower_bound(added_names_, name);
      if (key.as_text() && place != added_names_.end() && *place == name) return;
      if (is_added) added_names_.insert(place, name);
      writer.splice(key.whole, 1);
      writer.splice(value.whole, 1);
    };
    Item key;
    Item value;
    for (ByteView rest = added_.view(); take_item(rest, key) && take_item(rest, value);) {
      copy_if_new(key, value, true);
    }
    for (Elements entries(own.is_map() ? own : Item()); entries.next(key, value);) {
      copy_if_new(key, value, false);
    }
  });
}

std::string joined(const Payload& payload) {
  std::string whole;
  for (const ByteView piece : payload) whole += piece;
  return whole;
}

}  // namespace koine::amqp10
