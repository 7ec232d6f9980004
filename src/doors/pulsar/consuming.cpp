#include "doors/pulsar/consuming.h"

#include <algorithm>
#include <bit>

#include "doors/pulsar/schemas.h"

namespace koine::pulsar {
namespace {

constexpr std::size_t effort_per_id = 128;

Start start_of(const Subscribe& command, WallTime now) {
  if (!command.is_durable && command.rollback_seconds > 0) {
    return now -
           std::chrono::seconds(std::min<std::uint64_t>(command.rollback_seconds, UINT32_MAX));
  }
  if (!command.is_durable && command.start) return *command.start;
  return command.starts_at_earliest ? earliest_id : latest_id;
}

/// A seek names a message inside a batch by marking it and those after it as unacknowledged.
MessageId sought_id(MessageId id) {
  std::size_t index = 0;
  for (const std::uint64_t word : id.ack_set) {
    index += std::countr_zero(word);
    if (word == 0) continue;
    id.batch_index = index;
    break;
  }
  return id;
}

/// Only an encrypted batch is delivered whole, and it is settled only whole.
bool is_partial(const MessageId& id) {
  return std::ranges::any_of(id.ack_set, [](std::uint64_t word) { return word != 0; });
}

}  // namespace

Handled<> Consuming::serve(const Subscribe& command) {
  // The client gave up waiting for the answer, and asks again.
  if (find(command.consumer_id)) {
    client_.write(Success{command.request_id});
    return {};
  }
  if (!consumers_.contains(command.consumer_id) && consumers_.size() >= consumers_max)
    return not_allowed("A connection may have 65536 consumers.");
  if (command.key_sharing && command.key_sharing->is_sticky)
    return not_allowed("Koine has no sticky hash ranges: use the auto-split policy.");
  const Handled<Topic> topic =
      find_topic(client_, command.topic, Right::Read,
                 command.may_create_topic ? IfMissing::Create : IfMissing::Fail);
  KOINE_TRY(topic);
  const Handled<LogHandle> log = topic->open(client_, Right::Read);
  KOINE_TRY(log);
  KOINE_TRY(check_schema(*log, command.schema));
  auto consumer = std::make_unique<FramedConsumer>(
      client_, *topic,
      Consumer::Wish{std::string(command.subscription), std::string(command.name), command.kind,
                     command.priority_level, command.is_durable,
                     start_of(command, client_.handle->wall_time())},
      command.consumer_id);
  KOINE_TRY(consumer->enter());
  consumer->epoch = command.epoch;
  client_.write(Success{command.request_id});
  consumer->tell();
  consumers_[command.consumer_id] = std::move(consumer);
  return {};
}

Handled<> Consuming::serve(const Unsubscribe& command) {
  const Handled<FramedConsumer*> consumer = find(command.consumer_id);
  KOINE_TRY(consumer);
  KOINE_TRY((*consumer)->unsubscribe(command.is_forced));
  return serve(CloseConsumer{command.consumer_id, command.request_id});
}

Handled<> Consuming::serve(const CloseConsumer& command) {
  consumers_.erase(command.consumer_id);
  client_.handle->hold_for_settlements();
  client_.write(Success{command.request_id});
  return {};
}

Handled<> Consuming::serve(const Seek& command) {
  const Handled<FramedConsumer*> consumer = find(command.consumer_id);
  KOINE_TRY(consumer);
  if (!command.id && !command.publish_time) return not_allowed("A seek needs an id or a time.");
  KOINE_TRY((*consumer)->seek(command.id
                                  ? Start(sought_id(*command.id))
                                  : Start(WallTime(Millis(command.publish_time.value_or(0))))));
  // The client empties its queue when it is closed, and subscribes again.
  (*consumer)->tell();
  client_.write(Success{command.request_id});
  return {};
}

Handled<> Consuming::serve(const AskLastId& command) {
  const Handled<FramedConsumer*> consumer = find(command.consumer_id);
  KOINE_TRY(consumer);
  Handled<LastId> last = (*consumer)->last_id();
  KOINE_TRY(last);
  last->request_id = command.request_id;
  client_.write(*last);
  return {};
}

Handled<> Consuming::serve(const AskConsumerStats& command) {
  const Handled<FramedConsumer*> found = find(command.consumer_id);
  KOINE_TRY(found);
  const FramedConsumer& consumer = **found;
  const Handled<LogHandle> log = consumer.topic().open(client_, Right::Read);
  KOINE_TRY(log);
  const Backlog backlog = backlog_of(client_, consumer.topic(), *log, consumer.wish().subscription);
  client_.write(
      ConsumerStats{command.request_id, consumer.wish().name,
                    static_cast<std::uint64_t>(std::max<std::int64_t>(consumer.permits(), 0)),
                    consumer.unacknowledged_count(), name_of(consumer.wish().kind), backlog.count});
  return {};
}

void Consuming::serve(const Flow& command) {
  if (const Handled<FramedConsumer*> consumer = find(command.consumer_id))
    (*consumer)->grant(command.permits);
}

void Consuming::serve(const Ack& command) {
  const Handled<> outcome = acknowledge(command);
  if (!command.request_id) return;
  client_.handle->hold_for_settlements();
  AckResult result{command.consumer_id, *command.request_id};
  if (!outcome) {
    result.error = outcome.error().code;
    result.message = outcome.error().message;
  }
  client_.write(result);
}

Handled<> Consuming::acknowledge(const Ack& command) {
  const Handled<FramedConsumer*> consumer = find(command.consumer_id);
  KOINE_TRY(consumer);
  if (command.transaction) return no_transactions();
  if (command.is_cumulative && ((*consumer)->shares() || command.ids.size() != 1)) {
    return not_allowed(
        "A cumulative acknowledgement names one message, of an Exclusive or Failover "
        "subscription.");
  }
  client_.effort += command.ids.size() * effort_per_id;
  Place first;
  Offset end = 0;
  for (const MessageId& id : command.ids) {
    const std::optional<Place> place = (*consumer)->topic().place_of(id);
    if (!place || (is_partial(id) && !command.is_cumulative)) continue;
    if (place->partition != first.partition || place->offset != end) {
      (*consumer)->acknowledge(first.partition, {first.offset, end});
      first = {place->partition, command.is_cumulative ? 0 : place->offset};
    }
    end = is_partial(id) ? static_cast<Offset>(id.entry) : place->offset + 1;
  }
  (*consumer)->acknowledge(first.partition, {first.offset, end});
  return {};
}

void Consuming::serve(const Redeliver& command) {
  const Handled<FramedConsumer*> found = find(command.consumer_id);
  if (!found) return;
  FramedConsumer& consumer = **found;
  if (command.epoch) consumer.epoch = command.epoch;
  // Where order is kept, everything comes again.
  if (command.ids.empty() || !consumer.shares()) {
    client_.effort += consumer.unacknowledged_count() * effort_per_id;
    consumer.redeliver(std::nullopt);
    return;
  }
  client_.effort += command.ids.size() * effort_per_id;
  for (const MessageId& id : command.ids) {
    if (const std::optional<Place> place = consumer.topic().place_of(id)) consumer.redeliver(place);
  }
}

void Consuming::follow_changes() {
  for (const auto& [id, consumer] : consumers_) consumer->tell();
  std::erase_if(consumers_,
                [](const auto& it) { return it.second->state() == Consumer::State::Ended; });
}

Handled<FramedConsumer*> Consuming::find(std::uint64_t id) const {
  const auto found = consumers_.find(id);
  if (found != consumers_.end() && found->second->is_connected()) return found->second.get();
  return Refusal{ServerError::ConsumerNotFound, "The consumer is not open."};
}

}  // namespace koine::pulsar
