#include "sdk/pulsar/assembler.h"

#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "message/text_headers.h"
#include "sdk/transport/warning.h"
#include "wire/pulsar/message_codec.h"

namespace koine::sdk {
namespace {

constexpr std::size_t unfinished_count_max = 100;
constexpr std::size_t unfinished_bytes_max = 2 * parcel_size_max;

Delivery delivery_of(const pulsar::Deliver& command, ByteView head, ByteView body) {
  Delivery delivery{
      .parcel = {.body = std::string(body), .properties = pulsar::codec().decode({.head = head})},
      .redeliveries = command.redelivery_count};
  if (!body.empty()) delivery.parcel.properties.body_kind = BodyKind::Bytes;
  delivery.parcel.key = take_key(delivery.parcel.properties);
  return delivery;
}

bool is_unacknowledged(const pulsar::Deliver& command, std::size_t index) {
  const std::vector<std::uint64_t>& words = command.ack_set;
  return words.empty() || (index / 64 < words.size() && (words[index / 64] >> index % 64 & 1) != 0);
}

pulsar::MessageId entry_id_of(const pulsar::Deliver& command) {
  return {command.id.ledger, command.id.entry};
}

}  // namespace

Outcome<PulsarEntry> PulsarAssembler::take(const pulsar::Deliver& command, ByteView content) {
  const auto parts = pulsar::parse_content(content);
  // The broker checked it on its way in, so it should be whole the next time.
  if (!parts) return lost("a Pulsar message was damaged on its way here");
  PulsarEntry entry{.ids = {entry_id_of(command)}};
  pulsar::Metadata metadata;
  if (!pulsar::decode(parts->metadata, metadata)) {
    entry.members.emplace_back(delivery_of(command, {}, parts->payload))->poison =
        "its metadata is malformed";
    return entry;
  }
  // As poison it could be dropped, although a consumer with the key can read it.
  if (!metadata.encryption_keys.empty())
    return refused("the topic has an encrypted message, which the SDK cannot read");
  if (metadata.deliver_at) entry.deliver_at = as_timestamp(*metadata.deliver_at);
  if (!metadata.uuid || metadata.chunk_count.value_or(0) <= 1) {
    unpack(command, metadata, *parts, entry);
    return entry;
  }
  Outcome<std::optional<Unfinished>> whole = join(command, metadata, parts->payload);
  KOINE_TRY(whole);
  if (!*whole) return PulsarEntry();
  entry.ids = std::move((*whole)->ids);
  unpack(command, metadata, {parts->metadata, (*whole)->payload}, entry);
  return entry;
}

Outcome<std::optional<PulsarAssembler::Unfinished>> PulsarAssembler::join(
    const pulsar::Deliver& command, const pulsar::Metadata& metadata, ByteView chunk) {
  const std::string_view uuid = metadata.uuid.value_or("");
  const std::int32_t index = metadata.chunk_index.value_or(0);
  auto message = std::ranges::find_if(unfinished_, [&](const Unfinished& it) {
    return it.consumer_id == command.consumer_id && it.uuid == uuid;
  });
  if (index > (message == unfinished_.end() ? 0 : message->chunk_count) || index < 0) {
    warn("a chunk of the message {} came without those before it, and is left unacknowledged",
         in_quotes(uuid));
    return std::nullopt;
  }
  if (message == unfinished_.end())
    message = unfinished_.insert(message, {command.consumer_id, std::string(uuid)});
  // Koine gives every chunk the same id.
  if (message->ids.empty() || message->ids.back().entry != command.id.entry ||
      message->ids.back().ledger != command.id.ledger)
    message->ids.push_back(entry_id_of(command));
  // A producer that has reconnected sends some twice.
  if (index == message->chunk_count) {
    message->payload.append(chunk);
    ++message->chunk_count;
  }
  if (message->payload.size() > parcel_size_max || message->ids.size() > pulsar::repeats_max) {
    return refused("the topic has a message of over {} bytes or {} chunks", parcel_size_max,
                   pulsar::repeats_max);
  }
  if (message->chunk_count < metadata.chunk_count) {
    make_room();
    return std::nullopt;
  }
  Unfinished whole = std::move(*message);
  unfinished_.erase(message);
  return whole;
}

void PulsarAssembler::make_room() {
  const auto add_size = [](std::size_t sum, const Unfinished& it) {
    return sum + it.payload.size();
  };
  while (unfinished_.size() > unfinished_count_max ||
         std::accumulate(unfinished_.begin(), unfinished_.end(), std::size_t{0}, add_size) >
             unfinished_bytes_max) {
    warn("too many messages lack chunks, so {} is left unacknowledged",
         in_quotes(unfinished_.front().uuid));
    unfinished_.pop_front();
  }
}

void PulsarAssembler::unpack(const pulsar::Deliver& command, pulsar::Metadata& metadata,
                             pulsar::Content content, PulsarEntry& entry) {
  entry.permit_count = std::max(metadata.batch_size.value_or(1), 1);
  if (const auto unpacked = unpacker_.unpack(metadata, content.payload, parcel_size_max);
      !unpacked) {
    entry.members.emplace_back(delivery_of(command, content.metadata, content.payload))->poison =
        unpacked.error();
    return;
  }
  ByteView heads = unpacker_.heads();
  for (const pulsar::Unpacker::Single& single : unpacker_.singles()) {
    const bool is_wanted = is_unacknowledged(command, entry.members.size());
    std::optional<Delivery>& member = entry.members.emplace_back();
    if (is_wanted) {
      member = delivery_of(command, heads.substr(0, single.head_size), single.body);
      // An ordering key.
      if (!member->parcel.key && !single.key.empty()) member->parcel.key = single.key;
    } else {
      --entry.permit_count;
    }
    heads.remove_prefix(single.head_size);
  }
  unpacker_.trim();
}

}  // namespace koine::sdk
