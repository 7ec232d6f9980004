#include "doors/amqp10/service_bus/stamps.h"

#include <algorithm>

#include "base/utf8.h"
#include "core/trail.h"

namespace koine::amqp10::service_bus {
namespace {

constexpr unsigned offset_bits = 40;

// How a tag's 16 bytes are shared out.
constexpr std::size_t lane_size = 5;
constexpr std::size_t offset_size = 6;
constexpr std::size_t epoch_size = 2;
constexpr std::size_t delivery_size = 3;

enum class MessageState : std::int32_t { Active, Deferred, Scheduled };

MessageState state_of(const Delivery& delivery) {
  if (delivery.place.partition == Place::delayed) return MessageState::Scheduled;
  return delivery.is_deferred ? MessageState::Deferred : MessageState::Active;
}

std::pair<std::string, std::string> reason_for(DeathReason reason) {
  switch (reason) {
    case DeathReason::Expired: return {"TTLExpiredException", "The message expired."};
    case DeathReason::Overflowed: return {"QueueFull", "The queue was at its length limit."};
    case DeathReason::DeliveryLimit:
      return {"MaxDeliveryCountExceeded", "The message was delivered too many times."};
    case DeathReason::Invalid: return {"SchemaViolation", "The message does not fit its schema."};
    case DeathReason::Rejected: break;
  }
  return {};
}

}  // namespace

std::int64_t sequence_number_of(Place place) {
  return static_cast<std::int64_t>((std::uint64_t{place.partition} << offset_bits) + place.offset +
                                   1);
}

Place place_of(std::int64_t sequence_number) {
  const auto number = static_cast<std::uint64_t>(std::max<std::int64_t>(sequence_number, 1) - 1);
  return {static_cast<std::uint32_t>(number >> offset_bits),
          number % (std::uint64_t{1} << offset_bits)};
}

Uuid tag_of(const LeaseToken& lease) {
  Uuid tag;
  auto put = [next = tag.bytes.begin()](std::uint64_t number, std::size_t size) mutable {
    for (; size > 0; --size, number >>= 8) *next++ = static_cast<char>(number);
  };
  put(lease.lane, lane_size);
  put(lease.offset, offset_size);
  put(lease.epoch, epoch_size);
  put(lease.delivery, delivery_size);
  return tag;
}

Uuid swap_guid(Uuid uuid) {
  char* const bytes = uuid.bytes.data();
  std::reverse(bytes, bytes + 4);
  std::swap(bytes[4], bytes[5]);
  std::swap(bytes[6], bytes[7]);
  return uuid;
}

LeaseToken lease_of(const Uuid& tag, Epoch epoch) {
  auto take = [next = tag.bytes.begin()](std::size_t size) mutable {
    std::uint64_t number = 0;
    for (std::size_t index = 0; index < size; ++index) {
      number |= std::uint64_t{static_cast<std::uint8_t>(*next++)} << (8 * index);
    }
    return number;
  };
  LeaseToken lease{.lane = take(lane_size), .offset = take(offset_size), .epoch = epoch};
  if (take(epoch_size) != static_cast<std::uint16_t>(epoch)) return {};
  lease.delivery = static_cast<std::uint32_t>(take(delivery_size));
  return lease;
}

// A message in a management reply has no delivery tag.
void Stamper::label(const Delivery& delivery, Writer& writer) const {
  if (!locked_until_ || !delivery.is_deferred) return;
  writer.describe(Descriptor::DeliveryAnnotations);
  writer.map([&] { writer.entry(Symbol{"x-opt-lock-token"}, swap_guid(tag_of(delivery.lease))); });
}

void Stamper::annotate(const Delivery& delivery, Writer& writer) const {
  writer.entry(Symbol{"x-opt-sequence-number"}, sequence_number_of(delivery.place));
  writer.entry(Symbol{"x-opt-enqueued-time"}, delivery.stored_at);
  writer.entry(Symbol{"x-opt-message-state"}, static_cast<std::int32_t>(state_of(delivery)));
  if (locked_until_) writer.entry(Symbol{"x-opt-locked-until"}, *locked_until_);
  if (const Trail trail = decode_trail(delivery.trail);
      !trail.deaths.empty() && is_utf8(trail.deaths.front().queue)) {
    writer.entry(Symbol{"x-opt-deadletter-source"}, trail.deaths.front().queue);
  }
}

std::string Stamper::id_for(const Delivery& delivery) const {
  return fmt::format("{:016x}{:016x}", delivery.stored_at.time_since_epoch().count(),
                     sequence_number_of(delivery.place));
}

void Stamper::revise(const Delivery& delivery, Table& headers) const {
  std::erase_if(headers, [](const Field& it) {
    return it.name == "x-death" || it.name.starts_with("x-first-death-") ||
           it.name.starts_with("x-last-death-");
  });
  const Trail trail = decode_trail(delivery.trail);
  if (trail.deaths.empty()) return;
  if (const auto [reason, description] = reason_for(trail.deaths.front().reason); !reason.empty()) {
    overlay(headers,
            {{"DeadLetterReason", {reason}}, {"DeadLetterErrorDescription", {description}}});
  }
}

}  // namespace koine::amqp10::service_bus
