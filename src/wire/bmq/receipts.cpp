#include "wire/bmq/receipts.h"

#include "base/byte_reader.h"

namespace koine::bmq {
namespace {

/// One word of header, and six for each entry.
constexpr std::uint32_t entries_header = 0x1600'0000;

}  // namespace

std::optional<EntryLayout> parse_entry_layout(char first, std::size_t body_size) {
  const std::size_t sizes = static_cast<std::uint8_t>(first);
  const EntryLayout layout{(sizes >> 4) * word_size, (sizes & 0xf) * word_size};
  if (layout.header_size == 0 || layout.header_size > body_size ||
      layout.entry_size < word_size + guid_size ||
      (body_size - layout.header_size) % layout.entry_size != 0) {
    return std::nullopt;
  }
  return layout;
}

Ack parse_ack(ByteView entry) {
  ByteReader reader(entry);
  const auto first = reader.get<std::uint32_t>();
  return {static_cast<AckStatus>(first >> 24 & 0xf), first & 0xff'ffff,
          load_guid(reader.take(guid_size)), reader.get<std::uint32_t>()};
}

Confirm parse_confirm(ByteView entry) {
  ByteReader reader(entry);
  return {reader.get<std::uint32_t>(), load_guid(reader.take(guid_size)),
          reader.get<std::uint32_t>()};
}

void write_acks(Buffer& out, std::span<const Ack> acks) {
  write_event(out, EventType::Ack, [&] {
    out.put(entries_header);
    for (const Ack& ack : acks) {
      out.put(static_cast<std::uint32_t>(ack.status) << 24 | ack.correlation_id);
      out.append(bytes_of(ack.guid));
      out.put(ack.queue_id);
    }
  });
}

void write_confirms(Buffer& out, std::span<const Confirm> confirms) {
  write_event(out, EventType::Confirm, [&] {
    out.put(entries_header);
    for (const Confirm& confirm : confirms) {
      out.put(confirm.queue_id);
      out.append(bytes_of(confirm.guid));
      out.put(confirm.sub_id);
    }
  });
}

}  // namespace koine::bmq
