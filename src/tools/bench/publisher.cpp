#include "tools/bench/publisher.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/client/process.h"

namespace koine::bench {

Publisher::Publisher(Connection connection, std::uint32_t index, const Options& options,
                     const PublishFrames& frames, Tally& tally)
    : connection_(std::move(connection)),
      index_(index),
      options_(&options),
      frames_(&frames),
      tally_(&tally),
      window_(options.confirms),
      next_sequences_(frames.sequence_count()) {}

Result<void> Publisher::prepare() {
  if (wants_confirms()) {
    KOINE_TRY(connection_.call<amqp09::ConfirmSelectOk>(amqp09::ConfirmSelect{}));
  }
  return {};
}

Result<void> Publisher::publish(Instant now, std::uint64_t count_max) {
  if (!connection_.has_output()) {
    fill_batch(now, wants_confirms() ? std::min(count_max, window_.room()) : count_max);
  }
  return connection_.flush();
}

void Publisher::fill_batch(Instant now, std::uint64_t count_max) {
  Buffer& output = connection_.output();
  std::uint64_t count = 0;
  std::uint64_t kept = 0;
  for (; count < count_max && output.size() < batch_size_max && !schedule_.is_over(now); ++count) {
    const Instant due = schedule_.next_due(now);
    if (due > now) break;
    schedule_.advance();
    const PublishFrames::Target& target = next_target();
    if (&target == &frames_->kept_target()) ++kept;
    frames_->write(output, target, {index_, next_sequences_[target.sequence_index]++, due});
    if (wants_confirms()) window_.add(due);
  }
  tally_->published += count;
  if (options_->consumes()) tally_->expected += (count - kept) * options_->copies();
}

const PublishFrames::Target& Publisher::next_target() {
  if (++sent_since_kept_ == options_->keep_every) {
    sent_since_kept_ = 0;
    return frames_->kept_target();
  }
  if (next_target_ == frames_->targets().size()) next_target_ = 0;
  return frames_->targets()[next_target_++];
}

Result<void> Publisher::on_readable() {
  KOINE_TRY(connection_.receive());
  const Instant now = client::read_clock();
  return connection_.take_frames([&](const amqp09::Frame& frame) { return on_frame(frame, now); });
}

Result<void> Publisher::on_frame(const amqp09::Frame& frame, Instant now) {
  if (frame.type == amqp09::FrameType::Method) {
    if (const auto ack = amqp09::parse_method<amqp09::BasicAck>(frame.payload)) {
      return window_.confirm(ack->delivery_tag, ack->multiple, now, tally_->confirm_latency);
    }
    if (const auto nack = amqp09::parse_method<amqp09::BasicNack>(frame.payload)) {
      return Failure{fmt::format("nack: the broker refused publish {} of publisher {}",
                                 nack->delivery_tag, index_)};
    }
  }
  return connection_.on_unrequested(frame);
}

Instant Publisher::wake_at(Instant now, bool may_publish) const {
  if (schedule_.is_over(now)) return never;
  const bool window_is_full = wants_confirms() && window_.room() == 0;
  if (!may_publish || window_is_full || connection_.has_output()) return schedule_.end();
  return std::min(schedule_.next_due(now), schedule_.end());
}

}  // namespace koine::bench
