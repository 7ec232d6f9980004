#include "tools/shell/outbox.h"

#include <random>

#include "base/ambient.h"

namespace koine::shell {
namespace {

std::uint64_t random_client_id() {
  std::random_device source;
  return std::uniform_int_distribution<std::uint64_t>()(source);
}

}  // namespace

Outbox::Outbox()
    : guids_(random_client_id()),
      started_at_(instant_now()),
      started_after_epoch_(std::chrono::system_clock::now().time_since_epoch()) {}

bmq::GuidInfo Outbox::guid_info() const {
  return {guids_.client_id(), started_after_epoch_.count()};
}

void Outbox::post(Buffer& out, const Queue& queue, std::span<const Outgoing> messages) {
  const Instant now = instant_now();
  bmq::write_event(out, bmq::EventType::Put, [&] {
    for (const Outgoing& message : messages) {
      const bmq::Guid guid = guids_.next(now - started_at_);
      const std::size_t start = out.size();
      bmq::write_put(out, {.queue_id = queue.id,
                           .guid = guid,
                           .wants_ack = queue.flags.ack,
                           .compression = message.compression,
                           .properties = message.properties,
                           .payload = message.payload});
      if (!queue.flags.ack) continue;
      unacked_.add({guid, ++last_number_, now, std::string(out.view().substr(start))});
      size_ += out.size() - start;
    }
  });
}

void Outbox::post_again(Buffer& out) const {
  for (const Unacked& message : unacked_.items()) {
    bmq::write_event(out, bmq::EventType::Put, [&] { out.append(message.encoded); });
  }
}

std::optional<Outbox::Unacked> Outbox::acknowledge(const bmq::Guid& guid) {
  std::optional<Unacked> message = unacked_.take(guid);
  if (message) size_ -= message->encoded.size();
  return message;
}

void Outbox::clear() {
  unacked_ = {};
  size_ = 0;
}

}  // namespace koine::shell
