#include "wire/amqp10/sections.h"

#include "wire/amqp10/reader.h"

namespace koine::amqp10 {
namespace {

bool is_body(Descriptor kind) { return kind >= Descriptor::Data && kind <= Descriptor::Value; }

bool is_sound_map(const Item& section) {
  Elements elements(section);
  for (Item element; elements.next(element);) {
  }
  return (section.is_map() || section.is_null()) && !elements.has_failed();
}

bool may_follow(Descriptor earlier, Descriptor kind) {
  if (kind < Descriptor::Header || kind > Descriptor::Footer) return false;
  if (is_body(earlier) && is_body(kind)) return kind == earlier && kind != Descriptor::Value;
  return kind > earlier;
}

bool take_section(const Item& section, Descriptor kind, Incoming& message) {
  switch (kind) {
    case Descriptor::Header: return read(section, message.header);
    case Descriptor::Properties: return read(section, message.properties);
    case Descriptor::Data: return section.is_binary();
    case Descriptor::Sequence: return section.is_list();
    case Descriptor::Value: return true;
    case Descriptor::MessageAnnotations: message.annotations = section; break;
    case Descriptor::ApplicationProperties: message.application_properties = section; break;
    case Descriptor::Footer: message.footer = section.whole; break;
    default: break;
  }
  return is_sound_map(section);
}

/// The section's own descriptor, without those of the value that it holds.
ByteView take_descriptor(ByteView& rest) {
  const ByteView start = rest;
  ByteView after = rest.substr(rest.empty() ? 0 : 1);
  if (Item descriptor; !rest.starts_with('\0') || !take_item(after, descriptor)) return {};
  rest = after;
  return start.substr(0, start.size() - rest.size());
}

bool is_plain(const Item& section) {
  return value_of(section).descriptors.empty() &&
         (section.is_binary() || section.is_string() || section.is_null());
}

/// Takes the code and the size that open a plain body.
void take_opening(ByteView& rest, Sections& sections) {
  const ByteView descriptor = take_descriptor(rest);
  const Item body{.code = rest.empty() ? Code::Described : static_cast<Code>(rest.front())};
  if (!body.is_binary() && !body.is_string() && !body.is_null()) return;
  sections.body_descriptor = descriptor;
  sections.body_code = body.code;
  const bool is_wide = body.code >= Code::Binary32;
  rest.remove_prefix(
      std::min<std::size_t>(rest.size(), body.is_null() ? 1 : 2 + (is_wide ? 3 : 0)));
}

}  // namespace

Sections Sections::of(ByteView head) {
  Sections sections;
  while (!head.empty()) {
    ByteView ahead = head;
    const Descriptor kind = Item{.descriptors = take_descriptor(ahead)}.descriptor();
    if (is_body(kind)) {
      take_opening(head, sections);
      continue;
    }
    Item section;
    sections.is_cut_short = !take_item(head, section);
    if (sections.is_cut_short) break;
    switch (kind) {
      case Descriptor::Header: sections.header = section; break;
      case Descriptor::MessageAnnotations: sections.annotations = section; break;
      case Descriptor::Properties: sections.properties = section; break;
      case Descriptor::ApplicationProperties: sections.application_properties = section; break;
      case Descriptor::Footer: sections.footer = section.whole; break;
      default: break;
    }
  }
  return sections;
}

void Sections::open_body(Buffer& out, std::size_t size) const {
  if (has_encoded_body()) return;
  out.append(body_descriptor);
  if (body_code == Code::Null && size == 0) {
    Writer(out).put(std::nullopt);
  } else {
    Writer(out).begin_sized(body_code == Code::Null ? Code::Binary8 : body_code, size);
  }
}

Result<void, Malformed> parse_message(ByteView encoded, Incoming& message) {
  Descriptor last{};
  std::size_t body_count = 0;
  for (ByteView rest = encoded; !rest.empty();) {
    Item section;
    if (!take_item(rest, section)) return Malformed{"a section of the message is cut short"};
    const Descriptor kind = section.descriptor();
    if (!may_follow(std::exchange(last, kind), kind)) {
      return Malformed{"a section of the message is unknown, repeated or out of order"};
    }
    if (!take_section(section, kind, message)) {
      return Malformed{"a section of the message holds a value of the wrong type"};
    }
    if (!is_body(kind)) continue;
    if (body_count++ == 0) message.value = section;
    message.body = ByteView(message.value.whole.data(), rest.data());
  }
  if (body_count == 1 && is_plain(message.value)) message.body = message.value.data;
  message.front = encoded.substr(0, encoded.size() - message.body.size() - message.footer.size());
  return {};
}

bool is_sound_head(ByteView head) {
  const Sections sections = Sections::of(head);
  Buffer whole;
  for (const Item& section : {sections.header, sections.annotations, sections.properties,
                              sections.application_properties}) {
    whole.append(section.whole);
  }
  sections.open_body(whole, 0);
  whole.append(sections.footer);
  Incoming message;
  return !sections.is_cut_short && parse_message(whole.view(), message);
}

Item value_of(const Item& section) {
  ByteView rest = section.whole;
  take_descriptor(rest);
  return Item::of({rest});
}

bool is_encoded_body(ByteView bytes) {
  Incoming message;
  return parse_message(bytes, message) && message.footer.empty() && !bytes.empty() &&
         message.value.whole.data() == bytes.data();
}

}  // namespace koine::amqp10
