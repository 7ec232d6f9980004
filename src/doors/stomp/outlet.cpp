#include "doors/stomp/outlet.h"

#include <array>
#include <charconv>

#include "access/delivery_headers.h"
#include "access/gate.h"
#include "access/unique.h"
#include "base/text.h"
#include "envelope/crossing.h"
#include "wire/stomp/address.h"
#include "wire/stomp/message_codec.h"

namespace koine::stomp {
namespace {

constexpr char id_separator = '.';

void append_id_part(std::string& text, std::uint64_t number) {
  std::array<char, 20> digits{};
  const char* const end = std::to_chars(digits.begin(), digits.end(), number).ptr;
  text.append(digits.data(), end - digits.data()).push_back(id_separator);
}

/// 0 if there is none.
std::uint64_t take_id_part(std::string_view& text) {
  const std::size_t end = text.find(id_separator);
  if (end == std::string_view::npos) return 0;
  const auto number = parse_integer<std::uint64_t>(text.substr(0, end));
  text.remove_prefix(end + 1);
  return number.value_or(0);
}

}  // namespace

Outlet::Outlet(Link& link, HostHandle& handle, Version version)
    : link_(link), handle_(handle), version_(version), session_id_(unique_name("")) {}

void Outlet::send_message(const Recipient& recipient, DeliveryId id, const Delivery& delivery) {
  const RawMessage& message = delivery.message;
  FrameWriter frame(link_.out(), version_, "MESSAGE");
  if (recipient.id) frame.add("subscription", *recipient.id);
  bool has_destination = false;
  if (!message.exchange.empty()) {
    format_exchange_address(message.exchange, message.routing_key, destination_text_);
    has_destination = frame.add("destination", destination_text_);
  }
  if (!has_destination) frame.add("destination", recipient.destination);
  const std::string_view id_text = format_id(id);
  frame.add("message-id", id_text);
  if (recipient.acknowledges && version_ == Version::V12) frame.add("ack", id_text);
  frame.add("redelivered", delivery.redelivered ? "true" : "false");
  if (message.format != Format::Stomp) {
    Message neutral = handle_.decode(delivery);
    std::string unwrapped;
    envelope::cross(neutral, message.format, envelope::Binding::Stomp, unwrapped);
    finish_message(frame, neutral);
  } else if (may_have_delivery_headers(delivery)) {
    const DeliveryHeaders added = delivery_headers(delivery);
    finish_message(frame, message, added.headers, added.drops_time_to_live);
  } else {
    finish_message(frame, message);
  }
}

std::string_view Outlet::format_id(DeliveryId id) {
  id_text_.clear();
  append_id_part(id_text_, id.feed);
  append_id_part(id_text_, id.number);
  return id_text_.append(session_id_);
}

std::optional<DeliveryId> Outlet::parse_id(std::string_view text) const {
  const DeliveryId id{take_id_part(text), take_id_part(text)};
  if (id.feed == 0 || id.number == 0 || text != session_id_) return std::nullopt;
  return id;
}

void Outlet::send_receipt(std::string_view id) {
  handle_.hold_for_settlements();
  FrameWriter frame(link_.out(), version_, "RECEIPT");
  frame.add("receipt-id", id);
  frame.finish();
}

}  // namespace koine::stomp
