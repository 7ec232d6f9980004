#include "doors/pulsar/topic.h"

#include <algorithm>

#include "wire/pulsar/topic_name.h"

namespace koine::pulsar {
namespace {

constexpr std::uint64_t ledgers_per_queue = 10'000;
/// Tells a partitioned topic with one partition from a plain one.
constexpr std::string_view partitioned_note = "pulsar/partitioned";

std::uint32_t shown_partition_count(const QueueSpec& spec, const Notes& notes) {
  const bool is_partitioned = spec.partitions > 1 || notes.contains(partitioned_note);
  return spec.order == PartitionOrder::RoundRobin && is_partitioned ? spec.partitions : 0;
}

Answer<Topic> look_up(Client& client, std::string_view queue, std::optional<Right> right) {
  Answer<LogHandle> log = LogHandle::open(*client.handle, queue, right);
  KOINE_TRY(log);
  log->hold();
  return Topic{std::string(queue), std::nullopt, log->id(),
               shown_partition_count(log->spec(), log->notes())};
}

}  // namespace

std::string Topic::name() const { return topic_of_queue(queue, partition); }

std::vector<Topic> Topic::parts() const {
  if (partition || partition_count == 0) return {*this};
  std::vector<Topic> all(partition_count, *this);
  for (std::uint32_t index = 0; index < partition_count; ++index) all[index].partition = index;
  return all;
}

Handled<LogHandle> Topic::open(Client& client, std::optional<Right> right) const {
  const Answer<LogHandle> log = LogHandle::open(*client.handle, queue, right);
  if (log && log->id() == id) return *log;
  return to_refusal(log ? Error::QueueNotFound : log.error(), queue);
}

Run Topic::lanes(const LogHandle& log) const {
  return partition ? Run::of(*partition) : Run{0, log.spec().partitions};
}

std::shared_ptr<Room> Topic::enter_room(Client& client) const {
  return client.commons.rooms.enter({client.handle->host_name(), id, partition.value_or(0)});
}

MessageId Topic::id_of(Place place) const {
  return {static_cast<std::int64_t>((id * ledgers_per_queue) + place.partition),
          static_cast<std::int64_t>(place.offset)};
}

std::optional<Place> Topic::place_of(const MessageId& message) const {
  const std::uint64_t lane = static_cast<std::uint64_t>(message.ledger) - (id * ledgers_per_queue);
  if (lane >= partitions_max || message.entry < 0) return std::nullopt;
  return Place{static_cast<std::uint32_t>(lane),
               static_cast<Offset>(message.entry) + std::max(message.batch_index.value_or(0), 0)};
}

Handled<std::string> queue_named(std::string_view topic) {
  Result<std::string, std::string_view> queue = queue_of_topic(topic);
  if (!queue) return not_allowed(queue.error());
  if (queue->size() > name_size_max + 16) return to_refusal(Error::InvalidName, *queue);
  return std::move(*queue);
}

Handled<Topic> find_topic(Client& client, std::string_view name, std::optional<Right> right,
                          IfMissing if_missing) {
  const Handled<std::string> queue = queue_named(name);
  KOINE_TRY(queue);
  const std::optional<PartitionName> part = split_partition(*queue);
  Answer<Topic> whole = part ? look_up(client, part->queue, right) : Error::QueueNotFound;
  if (part && whole && part->partition < whole->partition_count) {
    whole->partition = part->partition;
    return std::move(*whole);
  }
  Answer<Topic> topic = look_up(client, *queue, right);
  if (!topic && topic.error() == Error::QueueNotFound && if_missing == IfMissing::Create && !part) {
    KOINE_TRY(create_topic(client, *queue, 0));
    topic = look_up(client, *queue, right);
  }
  if (topic) return std::move(*topic);
  return to_refusal(part && !whole ? whole.error() : topic.error(), *queue);
}

Handled<> create_topic(Client& client, std::string_view queue, std::uint32_t partition_count) {
  if (split_partition(queue)) return not_allowed("That name is a partition's.");
  Answer<LogHandle> log =
      LogHandle::create(*client.handle, queue, std::max(partition_count, 1U), default_keeping);
  KOINE_TRY(handled(log, queue));
  return partition_count == 1 ? handled(log->set_note(partitioned_note, ""), queue) : Handled<>();
}

void for_each_topic(Client& client,
                    const std::function<void(std::string_view name_space, const Topic&)>& visit) {
  constexpr std::size_t effort_per_queue = 512;
  client.handle->for_each_queue([&](std::string_view queue, const QueueInfo& info) {
    client.effort += effort_per_queue;
    const std::optional<std::string_view> name_space = namespace_of(queue);
    if (!name_space || info.spec->exclusive) return;
    visit(*name_space, {std::string(queue), std::nullopt, info.id,
                        shown_partition_count(*info.spec, *info.notes)});
  });
}

std::vector<std::string> topics_in(Client& client, std::string_view name_space) {
  std::vector<std::string> names;
  for_each_topic(client, [&](std::string_view its_namespace, const Topic& topic) {
    if (its_namespace != name_space) return;
    for (const Topic& part : topic.parts()) names.push_back(part.name());
  });
  std::ranges::sort(names);
  return names;
}

}  // namespace koine::pulsar
