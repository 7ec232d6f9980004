#include "sdk/pulsar/sender.h"

#include <algorithm>

#include "envelope/binding.h"
#include "message/text_headers.h"
#include "wire/pulsar/message_codec.h"
#include "wire/pulsar/topic_name.h"
#include "wire/pulsar/unpacker.h"

namespace koine::sdk {
namespace {

/// Past this, all are closed, and opened again as they are needed.
constexpr std::size_t open_topic_count_max = 1024;
/// What is sent before the receipts are read. They must fit in the socket meanwhile.
constexpr std::size_t unconfirmed_count_max = 500;
constexpr std::size_t unconfirmed_bytes_max = mebibyte;
/// Left in a message for the fields of a chunk.
constexpr std::size_t chunk_fields_size = 256;

/// The views point into `texts`.
pulsar::Metadata metadata_of(const Parcel& parcel, std::deque<std::string>& texts) {
  const WallTime now = wall_now();
  pulsar::Metadata metadata{
      .publish_time = static_cast<std::uint64_t>(now.time_since_epoch().count()),
      .uncompressed_size = static_cast<std::uint32_t>(parcel.body.size())};
  Message message = parcel.properties;
  if (message.timestamp > WallTime())
    metadata.event_time = message.timestamp->time_since_epoch().count();
  put_key(message, parcel.key);
  if (parcel.delay > Millis::zero()) {
    metadata.deliver_at = (now + parcel.delay).time_since_epoch().count();
    overlay(message.headers, {{envelope::delay_header, {std::to_string(parcel.delay.count())}}});
  }
  pulsar::describe(metadata, std::move(message), texts);
  return metadata;
}

void write_chunks(PulsarLink& link, pulsar::Send send, pulsar::Metadata& metadata, ByteView body,
                  std::size_t chunk_size) {
  const std::string uuid = fmt::format("{}-{}", metadata.producer_name, metadata.sequence_id);
  const auto count = static_cast<std::int32_t>((body.size() + chunk_size - 1) / chunk_size);
  send.is_chunk = true;
  metadata.uuid = uuid;
  metadata.chunk_count = count;
  metadata.whole_size = static_cast<std::int32_t>(body.size());
  std::string head;
  for (std::int32_t index = 0; index < count; ++index) {
    metadata.chunk_index = index;
    link.write(send, {pulsar::encode(head, metadata), body.substr(index * chunk_size, chunk_size)});
  }
}

}  // namespace

Outcome<void> PulsarSender::send(const std::string& topic, std::span<const Parcel> parcels,
                                 bool ensures_subscription) {
  tend();
  const Outcome<Topic*> found = find(topic, ensures_subscription);
  Outcome<void> outcome = found ? send_all(**found, parcels) : found.error();
  // No receipt that is still to come may pass for that of a later send.
  if (!outcome) forget();
  return outcome;
}

void PulsarSender::tend() {
  if (std::ranges::any_of(links_, [](auto& it) { return !it.second->tend(); })) forget();
}

Outcome<PulsarSender::Topic*> PulsarSender::find(const std::string& name,
                                                 bool ensures_subscription) {
  const std::pair key(name, ensures_subscription);
  if (const auto known = topics_.find(key); known != topics_.end()) return &known->second;
  if (topics_.size() == open_topic_count_max) forget();
  Outcome<std::vector<PulsarPartition>> partitions = lookup_.find(name, links_);
  KOINE_TRY(partitions);
  Topic& topic = topics_[key];
  for (PulsarPartition& partition : *partitions) topic.producers.push_back({std::move(partition)});
  topic.ensures_subscription = ensures_subscription;
  // So that producers that send one job each do not all choose the same partition.
  topic.turn =
      static_cast<std::size_t>(random_fraction() * static_cast<double>(partitions->size()));
  return &topic;
}

Outcome<void> PulsarSender::send_all(Topic& topic, std::span<const Parcel> parcels) {
  std::size_t count = 0;
  std::size_t bytes = 0;
  for (const Parcel& parcel : parcels) {
    const Outcome<std::size_t> size = write(topic, parcel);
    KOINE_TRY(size);
    bytes += *size;
    if (++count < unconfirmed_count_max && bytes < unconfirmed_bytes_max) continue;
    KOINE_TRY(confirm());
    count = bytes = 0;
  }
  return confirm();
}

Outcome<std::size_t> PulsarSender::write(Topic& topic, const Parcel& parcel) {
  std::deque<std::string> texts;
  pulsar::Metadata metadata = metadata_of(parcel, texts);
  const auto count = static_cast<std::uint32_t>(topic.producers.size());
  Producer& producer = topic.producers.at(
      metadata.partition_key ? pulsar::partition_for(*metadata.partition_key, count)
                             : topic.turn++ % count);
  if (producer.id == 0) KOINE_TRY(open(producer, topic.ensures_subscription));
  metadata.producer_name = producer.name;
  metadata.sequence_id = producer.sent_count++;

  PulsarLink& link = *producer.partition.link;
  std::string head;
  const std::size_t head_size = pulsar::encode(head, metadata).size() + chunk_fields_size;
  const std::size_t head_size_max = std::min(pulsar::head_size_max, link.message_size_max() / 2);
  if (head_size > head_size_max)
    return refused("a message's key and headers may have {} bytes", head_size_max);
  const pulsar::Send send{.producer_id = producer.id,
                          .sequence_id = metadata.sequence_id,
                          .highest_sequence_id = metadata.sequence_id};
  if (const std::size_t room = link.message_size_max() - head_size; parcel.body.size() > room)
    write_chunks(link, send, metadata, parcel.body, room);
  else
    link.write(send, {head, parcel.body});
  return head_size + parcel.body.size();
}

Outcome<void> PulsarSender::open(Producer& producer, bool ensures_subscription) {
  PulsarLink& link = *producer.partition.link;
  producer.name = "koine-" + random_hex(8);
  pulsar::OpenProducer request{
      .topic = producer.partition.topic, .producer_id = ++producer_count_, .name = producer.name};
  // Koine keeps them anyway, and a subscription would go on keeping what other doors have taken.
  if (ensures_subscription && !link.is_koine())
    request.initial_subscription = settings_.subscription;
  KOINE_TRY(link.ask(request, pulsar::ProducerOpened()));
  producer.id = request.producer_id;
  return {};
}

Outcome<void> PulsarSender::confirm() {
  for (const auto& [address, link] : links_) KOINE_TRY(link->flush());
  for (const auto& [address, link] : links_) KOINE_TRY(link->confirm());
  return {};
}

void PulsarSender::forget() {
  topics_.clear();
  links_.clear();
}

}  // namespace koine::sdk
