#include "tools/bench/amqp10_consumer.h"

#include <fmt/core.h>

#include "tools/client/process.h"
#include "wire/amqp10/reader.h"
#include "wire/amqp10/sections.h"

namespace koine::bench {
namespace {

/// For no limit.
constexpr std::uint32_t ample_credit = 1U << 20;

std::uint32_t full_credit(const Options& options) {
  return options.prefetch == 0 || options.auto_ack ? ample_credit : options.prefetch;
}

}  // namespace

Amqp10Consumer::Amqp10Consumer(Amqp10Connection connection, std::uint32_t index,
                               const Options& options, const Payload& payload,
                               DeliveryChecker& checker, Tally& tally)
    : connection_(std::move(connection)),
      index_(index),
      options_(&options),
      payload_(&payload),
      checker_(&checker),
      tally_(&tally) {
  give_credit();
}

Result<void> Amqp10Consumer::on_readable() {
  const Instant now = client::read_clock();
  KOINE_TRY(connection_.receive([this, now](const auto& frame) { return on_frame(frame, now); }));
  acknowledge();
  if (credit_ <= full_credit(*options_) / 2) give_credit();
  return {};
}

Result<void> Amqp10Consumer::on_frame(const amqp10::Frame& frame, Instant now) {
  const auto transfer = amqp10::read_as<amqp10::Transfer>(frame.performative);
  if (!transfer) return {};
  amqp10::Incoming message;
  const bool is_whole = !transfer->more && amqp10::parse_message(frame.payload, message);
  const std::optional<Stamp> stamp = is_whole ? payload_->verify(message.body) : std::nullopt;
  if (!stamp) {
    return Failure{fmt::format("damaged body: delivery {} to consumer {} is not what was published",
                               received_ + 1, index_)};
  }
  KOINE_TRY(checker_->record(index_, 0, *stamp));
  if (tally_->owed() == 0) return Failure{"stray message: more came than were published"};
  ++tally_->delivered;
  if (options_->publishes()) tally_->delivery_latency.record(now - stamp->sent_at);
  ++received_;
  --credit_;
  last_id_ = transfer->delivery_id.value_or(0);
  if (!options_->auto_ack && ++unacknowledged_ == options_->ack_every) acknowledge();
  return {};
}

void Amqp10Consumer::acknowledge() {
  if (unacknowledged_ == 0) return;
  static const std::string accepted = amqp10::encode(amqp10::Accepted{});
  connection_.send(amqp10::Disposition{
      true, last_id_ + 1 - std::exchange(unacknowledged_, 0), last_id_, true, {accepted}});
}

void Amqp10Consumer::give_credit() {
  credit_ = full_credit(*options_);
  connection_.send(
      amqp10::Flow{.next_incoming_id = connection_.begun().next_outgoing_id + received_,
                   .incoming_window = Amqp10Connection::window,
                   .outgoing_window = Amqp10Connection::window,
                   .handle = 0,
                   .delivery_count = connection_.initial_delivery_count() + received_,
                   .link_credit = credit_});
}

}  // namespace koine::bench
