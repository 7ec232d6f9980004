#include "wire/bmq/event.h"

namespace koine::bmq {

std::variant<NeedMore, EventHeader, Malformed> parse_event_header(ByteView input) {
  if (input.size() < event_header_size) return NeedMore{};
  const auto byte = [input](std::size_t index) { return static_cast<std::uint8_t>(input[index]); };
  EventHeader header{.type = static_cast<EventType>(byte(4) & 0x3f),
                     .header_size = byte(5) * word_size,
                     .size = load_big_endian<std::uint32_t>(input.data())};
  if (byte(4) >> 6 != 1) return Malformed{"not version 1 of the BlazingMQ protocol"};
  if (header.size > event_size_max) return Malformed{"an event is too large, or is a fragment"};
  if (header.header_size < event_header_size || header.header_size > header.size) {
    return Malformed{"an event's header does not fit its length"};
  }
  if (header.type == EventType::Control) {
    if (byte(6) >> 5 > 1) return Malformed{"a control event is in neither BER nor JSON"};
    header.encoding = static_cast<Encoding>(byte(6) >> 5);
  }
  if (input.size() < header.header_size) return NeedMore{};
  return header;
}

std::variant<NeedMore, Event, Malformed> parse_event(ByteView input, std::size_t size_max) {
  const auto outcome = parse_event_header(input);
  if (const auto* malformed = std::get_if<Malformed>(&outcome)) return *malformed;
  const auto* header = std::get_if<EventHeader>(&outcome);
  if (header == nullptr) return NeedMore{};
  if (header->size > size_max) return Malformed{"an event is too large"};
  if (input.size() < header->size) return NeedMore{};
  return Event{*header, input.substr(header->header_size, header->size - header->header_size)};
}

void write_padding(Buffer& out, std::size_t start) {
  const std::size_t count = word_size - (out.size() - start) % word_size;
  std::memset(out.extend(count), static_cast<int>(count), count);
}

std::optional<ByteView> without_padding(ByteView padded) {
  const std::size_t count = padded.empty() ? 0 : static_cast<std::uint8_t>(padded.back());
  if (count == 0 || count > word_size || count > padded.size()) return std::nullopt;
  return padded.substr(0, padded.size() - count);
}

}  // namespace koine::bmq
