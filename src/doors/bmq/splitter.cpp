#include "doors/bmq/splitter.h"

#include <algorithm>

#include "wire/bmq/control_codec.h"

namespace koine::bmq {

Splitter::Splitter(std::size_t payload_size_max)
    : put_size_max_(payload_size_max + properties_size_max + kibibyte) {}

Splitter::Piece Splitter::take(ByteView& input) {
  if (input.empty()) return NeedMore{};
  if (unwanted_ > 0) {
    const std::size_t size = std::min(unwanted_, input.size());
    unwanted_ -= size;
    pass(input, size);
    return Framing{};
  }
  if (remaining_ == 0) return take_event(input);
  return type_ == EventType::Put ? take_put(input) : take_confirm(input);
}

Splitter::Piece Splitter::take_event(ByteView& input) {
  const auto outcome = parse_event_header(input);
  if (const auto* malformed = std::get_if<Malformed>(&outcome)) return *malformed;
  const auto* header = std::get_if<EventHeader>(&outcome);
  if (header == nullptr) return NeedMore{};
  const std::size_t body_size = header->size - header->header_size;
  if (header->type == EventType::Put || header->type == EventType::Confirm) {
    type_ = header->type;
    remaining_ = body_size;
    entry_size_ = 0;
    input.remove_prefix(header->header_size);
    return Framing{};
  }
  if (header->type != EventType::Control && header->type != EventType::HeartbeatRequest &&
      header->type != EventType::HeartbeatResponse) {
    return Malformed{"an event is of a type that the broker does not take"};
  }
  if (header->size > control_size_max) return Malformed{"a control event is too large"};
  if (input.size() < header->size) return NeedMore{};
  const Event event{*header, input.substr(header->header_size, body_size)};
  input.remove_prefix(header->size);
  return event;
}

Splitter::Piece Splitter::take_put(ByteView& input) {
  if (input.size() < std::min(remaining_, data_header_size_min)) return NeedMore{};
  const std::optional<DataHeader> header = parse_data_header(input.substr(0, remaining_));
  if (!header || header->size > remaining_) return Malformed{"a PUT does not fit its event"};
  if (header->size > put_size_max_) {
    unwanted_ = header->size;
    return OversizedPut{*header};
  }
  if (input.size() < header->size) return NeedMore{};
  const std::optional<DataMessage> put = parse_put(input);
  if (!put) return Malformed{"a PUT has wrong padding"};
  pass(input, put->size);
  return *put;
}

Splitter::Piece Splitter::take_confirm(ByteView& input) {
  if (entry_size_ == 0) {
    const std::optional<EntryLayout> layout = parse_entry_layout(input.front(), remaining_);
    if (!layout) return Malformed{"CONFIRMs do not fit their event"};
    entry_size_ = layout->entry_size;
    unwanted_ = layout->header_size;
    return Framing{};
  }
  if (input.size() < entry_size_) return NeedMore{};
  const Confirm confirm = parse_confirm(input.substr(0, entry_size_));
  pass(input, entry_size_);
  return confirm;
}

void Splitter::pass(ByteView& input, std::size_t size) {
  input.remove_prefix(size);
  remaining_ -= size;
}

}  // namespace koine::bmq
