#include "tools/bench/amqp09_publisher.h"

#include "base/ambient.h"

namespace koine::bench {

Amqp09Publisher::Amqp09Publisher(Amqp09Connection connection, std::uint32_t index, Context& context,
                                 const PublishFrames& frames)
    : PublisherOver(std::move(connection), index, context),
      frames_(&frames),
      next_sequences_(frames.sequence_count()) {}

Result<void> Amqp09Publisher::prepare() {
  if (wants_confirms()) {
    KOINE_TRY(connection().call<amqp09::ConfirmSelectOk>(amqp09::ConfirmSelect{}));
  }
  return {};
}

void Amqp09Publisher::write_batch() {
  Buffer& output = link().output();
  while (has_next(output.size())) {
    const PublishFrames::Target& target = next_target();
    Stamp stamp = next();
    stamp.sequence = next_sequences_[target.sequence_index]++;
    frames_->write(output, target, stamp);
  }
}

const PublishFrames::Target& Amqp09Publisher::next_target() {
  if (++sent_since_kept_ == context_.options.keep_every) {
    sent_since_kept_ = 0;
    return frames_->kept_target();
  }
  if (next_target_ == frames_->targets().size()) next_target_ = 0;
  return frames_->targets()[next_target_++];
}

Result<void> Amqp09Publisher::on_readable() {
  KOINE_TRY(link().receive());
  const Instant now = instant_now();
  return connection().take_frames([&](const amqp09::Frame& frame) { return on_frame(frame, now); });
}

Result<void> Amqp09Publisher::on_frame(const amqp09::Frame& frame, Instant now) {
  if (frame.type == amqp09::FrameType::Method) {
    if (const auto ack = amqp09::parse_method<amqp09::BasicAck>(frame.payload)) {
      return confirm(ack->delivery_tag, ack->multiple, now);
    }
    if (const auto nack = amqp09::parse_method<amqp09::BasicNack>(frame.payload)) {
      return refused(nack->delivery_tag);
    }
  }
  return connection().on_unrequested(frame);
}

}  // namespace koine::bench
