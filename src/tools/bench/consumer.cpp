#include "tools/bench/consumer.h"

#include <fmt/core.h>

#include "base/text.h"
#include "tools/client/process.h"
#include "wire/amqp09/content.h"

namespace koine::bench {

using amqp09::Frame;
using amqp09::FrameType;

Consumer::Consumer(Connection connection, std::uint32_t index, const Options& options,
                   const Payload& payload, DeliveryChecker& checker, Tally& tally)
    : connection_(std::move(connection)),
      index_(index),
      options_(&options),
      payload_(&payload),
      checker_(&checker),
      tally_(&tally) {}

Result<void> Consumer::subscribe(const Layout& layout) {
  if (!options_->auto_ack) {
    KOINE_TRY(connection_.call<amqp09::BasicQosOk>(
        amqp09::BasicQos{.prefetch_count = options_->prefetch}));
  }
  const std::string arguments =
      options_->filters
          ? amqp09::encode_table({{"x-filter", {fmt::format("{} == {}", shard_header, index_)}}})
          : "";
  for (std::size_t queue = 0; queue < layout.queues.size(); ++queue) {
    // The tag is the only part of a delivery that tells its queue.
    connection_.send(amqp09::BasicConsume{.queue = layout.queues[queue],
                                          .consumer_tag = std::to_string(queue),
                                          .no_ack = options_->auto_ack,
                                          .no_wait = options_->consume_only,
                                          .arguments = {arguments}});
    if (options_->publishes()) KOINE_TRY(connection_.await<amqp09::BasicConsumeOk>());
  }
  return {};
}

Result<void> Consumer::on_readable() {
  KOINE_TRY(connection_.receive());
  const Instant now = client::read_clock();
  KOINE_TRY(connection_.take_frames([&](const Frame& frame) { return on_frame(frame, now); }));
  acknowledge();
  return {};
}

Result<void> Consumer::on_frame(const Frame& frame, Instant now) {
  if (frame.type != next_frame_) return connection_.on_unrequested(frame);
  if (frame.type == FrameType::Method) return on_method(frame);
  if (frame.type == FrameType::Header) return on_header(frame);
  return on_body(frame.payload, now);
}

Result<void> Consumer::on_method(const Frame& frame) {
  const auto deliver = amqp09::parse_method<amqp09::BasicDeliver>(frame.payload);
  if (!deliver) return connection_.on_unrequested(frame);
  queue_ = parse_integer<std::uint32_t>(deliver->consumer_tag).value_or(options_->queues);
  if (queue_ >= options_->queues) return Connection::unexpected(frame);
  delivery_tag_ = deliver->delivery_tag;
  next_frame_ = FrameType::Header;
  return {};
}

Result<void> Consumer::on_header(const Frame& frame) {
  const auto header = amqp09::parse_content_header(frame.payload);
  if (!header) return Connection::unexpected(frame);
  if (header->body_size != options_->size) {
    return Failure{fmt::format("damaged body: it has {} bytes, but --size is {}", header->body_size,
                               options_->size)};
  }
  next_frame_ = FrameType::Body;
  return {};
}

Result<void> Consumer::on_body(ByteView piece, Instant now) {
  if (body_.empty() && piece.size() == options_->size) return on_message(piece, now);
  body_.append(piece);
  if (body_.size() < options_->size) return {};
  KOINE_TRY(on_message(body_.view(), now));
  body_.clear();
  return {};
}

Result<void> Consumer::on_message(ByteView body, Instant now) {
  const std::optional<Stamp> stamp = payload_->verify(body);
  if (!stamp) {
    return Failure{fmt::format("damaged body: delivery {} to consumer {} is not what was published",
                               delivery_tag_, index_)};
  }
  KOINE_TRY(checker_->record(index_, queue_, *stamp));
  if (tally_->owed() == 0) return Failure{"stray message: more came than were published"};
  ++tally_->delivered;
  if (options_->publishes()) tally_->delivery_latency.record(now - stamp->sent_at);

  next_frame_ = FrameType::Method;
  checked_tag_ = delivery_tag_;
  if (!options_->auto_ack && ++unacknowledged_ == options_->ack_every) acknowledge();
  return {};
}

void Consumer::acknowledge() {
  if (unacknowledged_ == 0) return;
  connection_.send(amqp09::BasicAck{.delivery_tag = checked_tag_, .multiple = unacknowledged_ > 1});
  unacknowledged_ = 0;
}

}  // namespace koine::bench
