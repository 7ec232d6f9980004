#include "doors/pulsar/producing.h"

#include "doors/pulsar/schemas.h"

namespace koine::pulsar {

Handled<> Producing::serve(const OpenProducer& command) {
  const auto known = entries_.find(command.producer_id);
  // The client gave up waiting for the answer, and asks again.
  if (known != entries_.end() && known->second->producer.state() != Producer::State::Ended) {
    known->second->request_id = command.request_id;
    announce(*known->second);
    return {};
  }
  if (known == entries_.end() && entries_.size() >= producers_max)
    return not_allowed("A connection may have 65536 producers.");
  const Handled<Topic> topic = find_topic(client_, command.topic, Right::Write, IfMissing::Create);
  KOINE_TRY(topic);
  if (!command.initial_subscription.empty()) {
    KOINE_TRY(handled(client_.handle->ensure_group(topic->queue, command.initial_subscription,
                                                   {.start = GroupStart::Oldest}),
                      topic->queue));
  }
  Handled<LogHandle> log = topic->open(client_, Right::Write);
  KOINE_TRY(log);
  const Handled<std::string> schema_version = add_schema(*log, topic->queue, command.schema);
  KOINE_TRY(schema_version);
  auto entry = std::make_unique<Entry>(client_, *topic, joining_size_);
  KOINE_TRY(entry->producer.enter(
      {command.name, command.is_name_chosen, command.mode, command.topic_epoch}));
  entry->request_id = command.request_id;
  entry->schema_version = *schema_version;
  announce(*entry);
  entries_[command.producer_id] = std::move(entry);
  return {};
}

Handled<> Producing::serve(const CloseProducer& command) {
  entries_.erase(command.producer_id);
  client_.write(Success{command.request_id});
  return {};
}

Handled<> Producing::serve(const Send& command, ByteView content) {
  const auto found = entries_.find(command.producer_id);
  if (found == entries_.end())
    return not_allowed("it sent a message for a producer that is not open");
  Entry& entry = *found->second;
  // It was on its way when the producer was closed. The client sends it again if it reopens.
  if (entry.producer.state() != Producer::State::Ready) return {};
  const Result<Content, ContentFlaw> parts = parse_content(content);
  if (!parts && parts.error() == ContentFlaw::WrongChecksum) {
    entry.joiner.fail(command, {ServerError::Checksum, "The message's checksum is wrong."});
    return {};
  }
  Metadata& metadata = client_.commons.metadata;
  if (!parts || !decode_afresh(parts->metadata, metadata))
    return not_allowed("a message's metadata is malformed");
  Handled<> outcome = entry.joiner.take(command, metadata, parts->payload);
  if (outcome || outcome.error().is_stall) return outcome;
  if (outcome.error().code == ServerError::NotAllowed) {
    entry.joiner.fail(command, outcome.error());
  } else {
    // So that no later message overtakes it. The client hears why when it reopens the producer.
    entry.producer.leave();
    tell(command.producer_id, entry);
  }
  return {};
}

void Producing::follow_changes() {
  Instant alarm = never;
  for (const auto& [id, entry] : entries_) {
    entry->producer.try_turn();
    tell(id, *entry);
    if (entry->told == Producer::State::Ready) alarm = std::min(alarm, entry->joiner.expire());
  }
  client_.link.wake_at(alarm);
}

void Producing::tell(std::uint64_t id, Entry& entry) {
  const Producer::State state = entry.producer.state();
  const Producer::State told = std::exchange(entry.told, state);
  if (state == told) return;
  if (state != Producer::State::Ended) {
    announce(entry);
  } else if (told == Producer::State::Waiting) {
    client_.write(RequestError{entry.request_id, ServerError::ProducerFenced,
                               "Another producer has taken the topic."});
  } else {
    client_.write(CloseProducer{id, UINT64_MAX});
  }
}

void Producing::announce(Entry& entry) {
  const Producer& producer = entry.producer;
  entry.told = producer.state();
  client_.write(ProducerOpened{entry.request_id, producer.name(), entry.schema_version,
                               producer.epoch(), entry.told == Producer::State::Ready});
}

}  // namespace koine::pulsar
