#include "tools/bench/amqp09_consumer.h"

#include <fmt/core.h>

#include "base/ambient.h"
#include "base/text.h"
#include "wire/amqp09/content.h"

namespace koine::bench {

using amqp09::Frame;
using amqp09::FrameType;

Result<void> Amqp09Consumer::prepare() {
  const Options& options = context_.options;
  const Layout& layout = context_.layout;
  if (!options.auto_ack) {
    KOINE_TRY(connection().call<amqp09::BasicQosOk>(
        amqp09::BasicQos{.prefetch_count = options.prefetch}));
  }
  const std::string arguments =
      options.filters
          ? amqp09::encode_table({{"x-filter", {fmt::format("{} == {}", shard_header, number())}}})
          : "";
  for (std::size_t queue = 0; queue < layout.queues.size(); ++queue) {
    // The tag is the only part of a delivery that tells its queue.
    connection().send(amqp09::BasicConsume{.queue = layout.queues[queue],
                                           .consumer_tag = std::to_string(queue),
                                           .no_ack = options.auto_ack,
                                           .no_wait = options.consume_only,
                                           .arguments = {arguments}});
    if (options.publishes()) KOINE_TRY(connection().await<amqp09::BasicConsumeOk>());
  }
  return {};
}

Result<void> Amqp09Consumer::on_readable() {
  KOINE_TRY(connection().receive());
  const Instant now = instant_now();
  KOINE_TRY(connection().take_frames([&](const Frame& frame) { return on_frame(frame, now); }));
  acknowledge();
  return {};
}

Result<void> Amqp09Consumer::on_frame(const Frame& frame, Instant now) {
  if (frame.type != next_frame_) return connection().on_unrequested(frame);
  if (frame.type == FrameType::Method) return on_method(frame);
  if (frame.type == FrameType::Header) return on_header(frame);
  return on_body(frame.payload, now);
}

Result<void> Amqp09Consumer::on_method(const Frame& frame) {
  const auto deliver = amqp09::parse_method<amqp09::BasicDeliver>(frame.payload);
  if (!deliver) return connection().on_unrequested(frame);
  queue_ = parse_integer<std::uint32_t>(deliver->consumer_tag).value_or(context_.options.queues);
  if (queue_ >= context_.options.queues) return Amqp09Connection::unexpected(frame);
  delivery_tag_ = deliver->delivery_tag;
  next_frame_ = FrameType::Header;
  return {};
}

Result<void> Amqp09Consumer::on_header(const Frame& frame) {
  const auto header = amqp09::parse_content_header(frame.payload);
  if (!header) return Amqp09Connection::unexpected(frame);
  if (header->body_size != context_.options.size) {
    return Failure{fmt::format("damaged body: it has {} bytes, but --size is {}", header->body_size,
                               context_.options.size)};
  }
  next_frame_ = FrameType::Body;
  return {};
}

Result<void> Amqp09Consumer::on_body(ByteView piece, Instant now) {
  if (body_.empty() && piece.size() == context_.options.size) return on_message(piece, now);
  body_.append(piece);
  if (body_.size() < context_.options.size) return {};
  KOINE_TRY(on_message(body_.view(), now));
  body_.clear();
  return {};
}

Result<void> Amqp09Consumer::on_message(ByteView body, Instant now) {
  KOINE_TRY(check(body, now, queue_));
  next_frame_ = FrameType::Method;
  checked_tag_ = delivery_tag_;
  if (!context_.options.auto_ack && ++unacknowledged_ == context_.options.ack_every) acknowledge();
  return {};
}

void Amqp09Consumer::acknowledge() {
  if (unacknowledged_ == 0) return;
  connection().send(
      amqp09::BasicAck{.delivery_tag = checked_tag_, .multiple = unacknowledged_ > 1});
  unacknowledged_ = 0;
}

}  // namespace koine::bench
