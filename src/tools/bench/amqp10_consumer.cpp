#include "tools/bench/amqp10_consumer.h"

#include "base/ambient.h"
#include "wire/amqp10/reader.h"
#include "wire/amqp10/sections.h"

namespace koine::bench {

Result<void> Amqp10Consumer::prepare() {
  give_credit();
  return {};
}

Result<void> Amqp10Consumer::on_readable() {
  const Instant now = instant_now();
  KOINE_TRY(connection().read([this, now](const auto& frame) { return on_frame(frame, now); }));
  acknowledge();
  if (credit_ <= full_credit() / 2) give_credit();
  return {};
}

Result<void> Amqp10Consumer::on_frame(const amqp10::Frame& frame, Instant now) {
  const auto transfer = amqp10::read_as<amqp10::Transfer>(frame.performative);
  if (!transfer) return {};
  amqp10::Incoming message;
  const bool is_whole = !transfer->more && amqp10::parse_message(frame.payload, message);
  KOINE_TRY(check(is_whole ? message.body : ByteView(), now));
  --credit_;
  last_id_ = transfer->delivery_id.value_or(0);
  if (!context_.options.auto_ack && ++unacknowledged_ == context_.options.ack_every) acknowledge();
  return {};
}

void Amqp10Consumer::acknowledge() {
  if (unacknowledged_ == 0) return;
  static const std::string accepted = amqp10::encode(amqp10::Accepted{});
  connection().send(amqp10::Disposition{
      true, last_id_ + 1 - std::exchange(unacknowledged_, 0), last_id_, true, {accepted}});
}

void Amqp10Consumer::give_credit() {
  const auto count = static_cast<std::uint32_t>(received());
  credit_ = full_credit();
  connection().send(amqp10::Flow{.next_incoming_id = connection().begun().next_outgoing_id + count,
                                 .incoming_window = Amqp10Connection::window,
                                 .outgoing_window = Amqp10Connection::window,
                                 .handle = 0,
                                 .delivery_count = connection().initial_delivery_count() + count,
                                 .link_credit = credit_});
}

}  // namespace koine::bench
