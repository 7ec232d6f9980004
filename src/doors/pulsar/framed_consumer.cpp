#include "doors/pulsar/framed_consumer.h"

#include "access/unique.h"
#include "doors/pulsar/outgoing.h"

namespace koine::pulsar {
namespace {

/// Left in a frame for its command and for the fields of a chunk.
constexpr std::size_t command_room = 512;

struct BatchSize {
  std::int32_t count = 1;
  void fields(auto& io) { io(11, count); }
};

}  // namespace

void FramedConsumer::grant(std::uint32_t count) {
  permits_ = std::min<std::int64_t>(permits_ + count, INT64_MAX / 2);
  resume();
}

void FramedConsumer::tell() {
  const std::optional<State> told = std::exchange(told_, state());
  if (told == state() || told == State::Suspended) return;
  if (!is_connected()) {
    client().write(CloseConsumer{id_, UINT64_MAX});
  } else if (wish().kind == SubscriptionType::Failover) {
    client().write(ActiveChange{id_, state() == State::Active});
  }
}

void FramedConsumer::send(const Delivery& delivery) {
  const RawMessage& raw = delivery.message;
  Deliver command{id_, topic().id_of(delivery.place), redelivery_count_of(delivery), epoch};
  if (const auto partition = topic().partition) command.id.partition = *partition;
  const std::size_t room = client().chunk_size() + frame_padding - command_room;
  if (Outgoing::is_as_sent(delivery) && raw.head.size() + raw.body.size() <= room) {
    // Only an encrypted batch is stored whole. The client counts each of its messages.
    BatchSize batch;
    permits_ -= decode(raw.head, batch) ? std::max(batch.count, 1) : 1;
    client().write(command, Content{raw.head, raw.body});
    return;
  }
  Outgoing outgoing(*client().handle, delivery);
  std::string& head = client().commons.head;
  if (encode(head, outgoing.metadata).size() > room / 2) {
    outgoing.metadata.properties.clear();
    outgoing.metadata.partition_key = outgoing.metadata.ordering_key = std::nullopt;
    encode(head, outgoing.metadata);
  }
  if (head.size() + outgoing.body.size() > room && outgoing.metadata.encryption_keys.empty()) {
    send_in_chunks(command, outgoing.body, outgoing.metadata);
    return;
  }
  --permits_;
  client().write(command, Content{head, outgoing.body});
}

// Every chunk has the message's one id, so acknowledging any settles it.
void FramedConsumer::send_in_chunks(const Deliver& command, ByteView body, Metadata& metadata) {
  std::string& head = client().commons.head;
  const std::size_t room = client().chunk_size() + frame_padding - command_room;
  const std::size_t size = std::min(client().chunk_size(), room - std::min(head.size(), room / 2));
  const std::size_t count = std::max<std::size_t>((body.size() + size - 1) / size, 1);
  const std::string uuid = unique_name("koine-");
  metadata.uuid = uuid;
  metadata.chunk_count = count;
  metadata.whole_size = body.size();
  for (std::size_t index = 0; index < count; ++index) {
    metadata.chunk_index = index;
    client().write(command, Content{encode(head, metadata), body.substr(index * size, size)});
    --permits_;
  }
}

}  // namespace koine::pulsar
