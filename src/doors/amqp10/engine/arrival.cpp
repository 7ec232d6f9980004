#include "doors/amqp10/engine/arrival.h"

#include <algorithm>

#include "base/digest.h"
#include "doors/amqp10/engine/client.h"

namespace koine::amqp10 {

Handled read_message(ByteView encoded, Incoming& message) {
  const auto parsed = parse_message(encoded, message);
  if (parsed) return {};
  return refuse(condition::decode_error, "{}", parsed.error().reason);
}

Handled Arrival::read(const Client& client, ByteView encoded) {
  KOINE_TRY(read_message(encoded, message));
  const std::size_t size_max = client.gate.limits().message_size;
  if (message.body.size() > size_max ||
      encoded.size() - message.body.size() > Inlet::head_size_max) {
    return refuse(condition::too_large, "a message may have a body of {} bytes, and {} more",
                  size_max, Inlet::head_size_max);
  }
  const ByteView user = message.properties.user_id.value_or(Bytes{}).bytes;
  if (!user.empty() && user != client.handle->user() && !client.gate.is_open_to_all()) {
    return refuse(condition::unauthorized, "user-id {} is not the logged-in user", in_quotes(user));
  }
  if (!message.footer.empty()) joined_head_.append(message.front).append(message.footer);
  constexpr std::uint8_t priority_default = 4;
  options.priority = message.header.priority.value_or(priority_default);
  if (message.header.ttl > 0U) options.time_to_live = Millis(*message.header.ttl);
  return {};
}

Handled Arrival::delay_until(std::string_view annotation, WallTime now) {
  const Item value = message.annotations.find(annotation);
  if (value.is_null()) return {};
  const std::optional<WallTime> due = value.as_time();
  if (!due) return refuse(condition::invalid_field, "{} is not a time", annotation);
  options.delay = std::clamp(*due, now, now + duration_max) - now;
  return {};
}

void Arrival::identify(ByteView id, Millis window, bool is_promised) {
  Identity& identity =
      options.identity.emplace(Identity{.window = window, .is_promised = is_promised});
  std::copy_n(sha256(id).begin(), identity.key.size(), identity.key.begin());
}

RawMessage Arrival::raw(std::string_view exchange, std::string_view key) const {
  return {Format::Amqp10, exchange, key, joined_head_.empty() ? message.front : joined_head_,
          message.body};
}

Answer<PublishReceipt> Arrival::send(HostHandle& handle, std::string_view queue,
                                     Transaction* transaction) const {
  if (transaction == nullptr) return handle.send(queue, raw("", queue), options);
  KOINE_TRY(transaction->send(raw("", queue), options));
  transaction->start_clocks();
  return PublishReceipt{.routed = true};
}

Answer<PublishReceipt> Arrival::publish(HostHandle& handle, std::string_view exchange,
                                        std::string_view key, Transaction* transaction) const {
  if (key.size() > name_size_max) return Error::InvalidName;
  if (transaction == nullptr) return handle.publish(raw(exchange, key), options);
  KOINE_TRY(transaction->publish(raw(exchange, key), options));
  transaction->start_clocks();
  return PublishReceipt{.routed = true};
}

Intake to_intake(const Answer<PublishReceipt>& receipt, std::string_view address) {
  if (!receipt) return to_refusal(receipt.error(), address);
  if (!receipt->violation.empty())
    return refuse(condition::invalid_field, "{} refuses the message: {}", in_quotes(address),
                  receipt->violation);
  if (receipt->refused) return refuse(condition::limit_exceeded, "{} is full", in_quotes(address));
  static const std::string released = encode(Released{});
  return receipt->routed ? Encoded{} : Encoded{released};
}

Handled require_plain_format(const Shipment& shipment) {
  if (shipment.format == 0) return {};
  return refuse(condition::not_implemented, "message-format {:#x} is not supported",
                shipment.format);
}

}  // namespace koine::amqp10
