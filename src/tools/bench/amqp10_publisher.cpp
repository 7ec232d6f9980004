#include "tools/bench/amqp10_publisher.h"

#include <fmt/core.h>

#include "tools/client/process.h"
#include "wire/amqp10/reader.h"

namespace koine::bench {

Amqp10Publisher::Amqp10Publisher(Amqp10Connection connection, std::uint32_t index,
                                 const Options& options, const Payload& payload, Tally& tally)
    : connection_(std::move(connection)),
      index_(index),
      options_(&options),
      tally_(&tally),
      message_(amqp10::written([&](amqp10::Writer& writer) {
        writer.put(amqp10::Header{.durable = !options.transient});
        writer.describe(amqp10::Descriptor::Data);
        writer.put(amqp10::Bytes{payload.blank()});
      })),
      window_(options.confirms),
      window_end_(connection_.begun().incoming_window) {}

Result<void> Amqp10Publisher::prepare() {
  return connection_.take_frames([this](const auto& frame) { return on_frame(frame); });
}

Result<void> Amqp10Publisher::publish(Instant now, std::uint64_t count_max) {
  const std::uint64_t end = sent_ + (connection_.has_output() ? 0 : std::min(count_max, room()));
  while (sent_ < end && connection_.output().size() < batch_size_max && !schedule_.is_over(now) &&
         schedule_.next_due(now) <= now) {
    write_message(schedule_.next_due(now));
    schedule_.advance();
  }
  return connection_.flush();
}

std::uint64_t Amqp10Publisher::room() const {
  const auto left_until = [this](std::uint32_t end) -> std::uint64_t {
    return std::max(0, static_cast<std::int32_t>(end - static_cast<std::uint32_t>(sent_)));
  };
  return std::min({left_until(credit_end_), left_until(window_end_),
                   options_->confirms != 0 ? window_.room() : UINT64_MAX});
}

void Amqp10Publisher::write_message(Instant due) {
  Buffer& output = connection_.output();
  const auto id = static_cast<std::uint32_t>(sent_);
  std::array<char, sizeof id> tag{};
  store_big_endian(tag.data(), id);
  const std::size_t start =
      amqp10::begin_frame(output, 0,
                          amqp10::Transfer{.delivery_id = id,
                                           .delivery_tag = amqp10::Bytes{{tag.data(), tag.size()}},
                                           .settled = options_->confirms == 0});
  output.append(message_);
  Payload::write_stamp(output.data() + output.size() - options_->size, {index_, sent_++, due});
  amqp10::finish_frame(output, start);
  if (options_->confirms != 0) window_.add(due);
  ++tally_->published;
  if (options_->consumes()) ++tally_->expected;
}

Result<void> Amqp10Publisher::on_readable() {
  return connection_.receive([this](const auto& frame) { return on_frame(frame); });
}

Result<void> Amqp10Publisher::on_frame(const amqp10::Frame& frame) {
  if (const auto flow = amqp10::read_as<amqp10::Flow>(frame.performative)) {
    window_end_ = flow->next_incoming_id.value_or(0) + flow->incoming_window;
    if (flow->link_credit) credit_end_ = flow->delivery_count.value_or(0) + *flow->link_credit;
  }
  const auto disposition = amqp10::read_as<amqp10::Disposition>(frame.performative);
  if (!disposition) return {};
  const std::uint64_t first = sent_ - (static_cast<std::uint32_t>(sent_) - disposition->first);
  if (amqp10::Item::of(disposition->state).descriptor() != amqp10::Descriptor::Accepted) {
    return Failure{
        fmt::format("nack: the broker refused publish {} of publisher {}", first + 1, index_)};
  }
  const Instant now = client::read_clock();
  const std::uint64_t last =
      first + (disposition->last.value_or(disposition->first) - disposition->first);
  for (std::uint64_t number = first; number <= last; ++number) {
    KOINE_TRY(window_.confirm(number + 1, false, now, tally_->confirm_latency));
  }
  return {};
}

Instant Amqp10Publisher::wake_at(Instant now, bool may_publish) const {
  if (schedule_.is_over(now)) return never;
  if (!may_publish || room() == 0 || connection_.has_output()) return schedule_.end();
  return std::min(schedule_.next_due(now), schedule_.end());
}

}  // namespace koine::bench
