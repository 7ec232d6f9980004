#include "tools/bench/amqp10_publisher.h"

#include "base/ambient.h"
#include "wire/amqp10/reader.h"

namespace koine::bench {

Result<void> Amqp10Publisher::prepare() {
  message_ = amqp10::written([this](amqp10::Writer& writer) {
    writer.put(amqp10::Header{.durable = !context_.options.transient});
    writer.describe(amqp10::Descriptor::Data);
    writer.put(amqp10::Bytes{context_.payload.blank()});
  });
  window_end_ = connection().begun().incoming_window;
  return connection().take_frames([this](const auto& frame) { return on_frame(frame); });
}

std::uint64_t Amqp10Publisher::credit() const {
  const auto left_until = [this](std::uint32_t end) -> std::uint64_t {
    return std::max(0, static_cast<std::int32_t>(end - static_cast<std::uint32_t>(sent())));
  };
  return std::min(left_until(credit_end_), left_until(window_end_));
}

void Amqp10Publisher::write_batch() {
  Buffer& output = link().output();
  while (has_next(output.size())) {
    const auto id = static_cast<std::uint32_t>(sent());
    std::array<char, sizeof id> tag{};
    store_big_endian(tag.data(), id);
    const std::size_t start = amqp10::begin_frame(
        output, 0,
        amqp10::Transfer{.delivery_id = id,
                         .delivery_tag = amqp10::Bytes{{tag.data(), tag.size()}},
                         .settled = !wants_confirms()});
    output.append(message_);
    context_.payload.write_stamp(output.data() + output.size() - context_.options.size, next());
    amqp10::finish_frame(output, start);
  }
}

Result<void> Amqp10Publisher::on_readable() {
  return connection().read([this](const auto& frame) { return on_frame(frame); });
}

Result<void> Amqp10Publisher::on_frame(const amqp10::Frame& frame) {
  if (const auto flow = amqp10::read_as<amqp10::Flow>(frame.performative)) {
    window_end_ = flow->next_incoming_id.value_or(0) + flow->incoming_window;
    if (flow->link_credit) credit_end_ = flow->delivery_count.value_or(0) + *flow->link_credit;
  }
  const auto disposition = amqp10::read_as<amqp10::Disposition>(frame.performative);
  if (!disposition) return {};
  const std::uint64_t first = sent() - (static_cast<std::uint32_t>(sent()) - disposition->first);
  if (amqp10::Item::of(disposition->state).descriptor() != amqp10::Descriptor::Accepted) {
    return refused(first + 1);
  }
  const Instant now = instant_now();
  const std::uint64_t last =
      first + (disposition->last.value_or(disposition->first) - disposition->first);
  for (std::uint64_t number = first; number <= last; ++number) {
    KOINE_TRY(confirm(number + 1, false, now));
  }
  return {};
}

}  // namespace koine::bench
