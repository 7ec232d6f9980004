#include "doors/pulsar/start.h"

#include "doors/pulsar/outgoing.h"

namespace koine::pulsar {
namespace {

struct EncryptionKey {
  std::optional<ByteView> key;
  void fields(auto& io) { io(13, key); }
};

/// An id of another queue, or of none, starts at the earliest: nothing is skipped for it.
Handled<Offset> offset_for(const Topic& topic, LogHandle& log, std::uint32_t lane,
                           const MessageId& id) {
  const Offset end = log.extent(lane).end;
  const std::optional<Place> place = topic.place_of(id);
  if (!place || place->partition != lane)
    return id.ledger == latest_id.ledger || (place && place->partition > lane) ? end : 0;
  const auto entry = static_cast<Offset>(id.entry);
  if (place->offset == entry || entry >= end) return std::min(place->offset, end);
  // An encrypted batch is one entry, and its client skips what is before the index.
  EncryptionKey head;
  Offset from = entry;
  const LogRead outcome = log.read(lane, from, [&](const Delivery& it) {
    if (it.place.offset == entry && it.message.format == Format::Pulsar)
      std::ignore = decode(it.message.head, head);
    return false;
  });
  if (outcome == LogRead::Loading) return Refusal{.is_stall = true};
  return head.key ? entry : std::min(place->offset, end);
}

}  // namespace

Handled<std::vector<Place>> places_for(Client& client, const Topic& topic, LogHandle& log,
                                       const Start& start) {
  const Run lanes = topic.lanes(log);
  std::vector<Place> places;
  for (auto lane = static_cast<std::uint32_t>(lanes.first); lane < lanes.end; ++lane) {
    if (const auto* id = std::get_if<MessageId>(&start)) {
      const Handled<Offset> offset = offset_for(topic, log, lane, *id);
      KOINE_TRY(offset);
      places.push_back({lane, *offset});
    } else if (const WallTime time = std::get<WallTime>(start); lanes.size() > 1) {
      places.push_back({lane, log.offset_near(lane, time)});
    } else if (const auto found = client.search.go_on(log, lane, time.time_since_epoch().count(),
                                                      client.handle->wall_time(), publish_time_of,
                                                      client.effort)) {
      places.push_back({lane, found->offset});
    } else {
      return Refusal{.is_stall = true};
    }
  }
  return places;
}

}  // namespace koine::pulsar
