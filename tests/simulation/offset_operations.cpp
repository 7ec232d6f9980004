#include <algorithm>

#include "access/group_handle.h"
#include "simulation/operation.h"

namespace koine::test {
namespace {

constexpr std::size_t grown_partitions_max = 5;

struct CountingWatcher final : Watcher {
  bool on_appended(std::size_t) override { return ++count < patience; }
  void on_cancelled() override {}

  std::uint64_t patience = 0;
  std::uint64_t count = 0;
};

const Contents::Queue& known(World& world, const std::string& queue) {
  return world.model.contents().queues.at(queue);
}

/// Mostly among the retained, and sometimes freed or not yet given out.
Offset any_offset(World& world, const std::string& queue, std::uint32_t partition) {
  const auto retained = world.model.contents().retained(known(world, queue), partition);
  if (!retained.empty() && !world.random.one_in(4)) return world.random.pick(retained).first;
  return world.random.below(known(world, queue).ends[partition] + 3);
}

void append_batch(World& world) {
  const std::string* queue = world.any_queue();
  // It would make any other queue durable, which the model cannot follow.
  if (queue == nullptr || !known(world, *queue).is_kept) return;
  const std::uint32_t partition = any_partition(world, *queue);
  std::vector<Letter> letters(world.random.between(1, 8));
  std::size_t body_size = 0;
  for (Letter& letter : letters) {
    letter = world.new_letter();
    letter = {letter.id, "", *queue, letter.body_size, "1", partition};
    body_size += letter.body_size;
  }
  Client& client = world.any_client();
  LogHandle log = open_log(client, *queue, Right::Write);
  if (!was_taken(log.admit(letters.size(), body_size, 8 * letters.size()), "a batch")) return;
  CountingWatcher watcher;
  watcher.patience = world.random.between(1, 10);
  const std::uint32_t watched = any_partition(world, *queue);
  const Offset watched_end = known(world, *queue).ends[watched];
  open_log(client, *queue, Right::Read).watch(watched, watcher);
  Model::Version version = 0;
  for (const Letter& letter : letters) {
    const PublishReceipt receipt =
        log.append(Format::Amqp09, letter.head(), letter.body(),
                   {.ordering_key = letter.ordering_key, .partition = partition});
    require(
        receipt.partition == partition && receipt.offset == known(world, *queue).ends[partition],
        "message {} was given offset {} of partition {}", letter.id, receipt.offset,
        receipt.partition);
    version = world.model.publish(letter);
  }
  require(
      watcher.count == std::min(known(world, *queue).ends[watched] - watched_end, watcher.patience),
      "a watcher was told of {} messages", watcher.count);
  client.answer(version);
  const Queue& real = *world.broker.host().state().find_queue(*queue);
  if (partition + real.added_partition_count >= real.partitions.size()) {
    world.tally["messages in added partitions"] += letters.size();
  }
}

/// One request, as a door makes it. False if there may be more to read.
bool read_once(World& world, const std::string& queue, std::uint32_t partition, Offset& from) {
  Client& client = world.any_client();
  LogHandle log = open_log(client, queue, Right::Read);
  const Run extent = log.extent(partition);
  auto retained = world.model.contents().retained(known(world, queue), partition);
  const Offset end = known(world, queue).ends[partition];
  std::uint64_t body_bytes = 0;
  for (const auto& [offset, id] : retained) body_bytes += world.model.letter(id).body_size;
  require(extent == Run{retained.empty() ? end : retained.begin()->first, end} &&
              log.body_bytes(partition) == body_bytes,
          "partition {} of {} has a wrong extent or size", partition, queue);

  const Offset start = from;
  const std::size_t wanted = world.random.between(1, 100);
  std::vector<std::pair<Offset, std::string>> shown;
  const LogRead outcome = log.read(partition, from, [&](const Delivery& it) {
    if (shown.size() == wanted) return false;
    shown.emplace_back(it.place.offset, it.message.body);
    return true;
  });
  world.account_for_losses();
  world.model.history().end_operation();

  retained = world.model.contents().retained(known(world, queue), partition);
  std::vector<std::pair<Offset, std::string>> due;
  Model::Version version = 0;
  for (auto it = retained.lower_bound(start); it != retained.end() && it->first < from; ++it) {
    due.emplace_back(it->first, world.model.letter(it->second).body());
    version = std::max(version, world.model.version_of(queue, it->second));
  }
  require(shown == due && (outcome == LogRead::AtEnd ? from == std::max(start, end) : from <= end),
          "partition {} of {} was read wrongly from offset {}", partition, queue, start);
  client.answer(version);
  if (!shown.empty()) world.tally["messages read by offset"] += shown.size();
  return outcome == LogRead::AtEnd;
}

void read_by_offset(World& world) {
  const std::string* found = world.any_queue();
  if (found == nullptr) return;
  const std::string queue = *found;
  const std::uint32_t partition = any_partition(world, queue);
  Offset from = any_offset(world, queue, partition);
  if (read_once(world, queue, partition, from) || !world.random.one_in(4)) return;
  const std::uint64_t recoveries = world.tally["recoveries"];
  world.await("a reader reached the end", [&] {
    return world.tally["recoveries"] != recoveries || read_once(world, queue, partition, from);
  });
}

void check_standing(World& world, GroupHandle& handle, const GroupName& name,
                    std::uint32_t partition) {
  const Contents::Group& group = known(world, name.queue).groups.at(name.group);
  const Id lane = group.lanes[partition];
  const auto in_lane = [lane](const std::vector<Place>& places) {
    return static_cast<std::uint64_t>(std::ranges::count(places, lane, &Place::lane));
  };
  const std::vector<Place> held = world.model.contents().places({.lanes = {lane}});
  const std::uint64_t ready = in_lane(world.model.ready(name.queue, name.group));
  const std::uint64_t deferred = in_lane(world.model.deferred(name.queue, name.group));
  const Offset floor = held.empty() ? known(world, name.queue).ends[partition] : held[0].offset;
  const Answer<GroupHandle::Standing> standing = handle.standing(partition);
  require(standing && standing->floor == floor && standing->ready_count == ready &&
              standing->leased_count == held.size() - ready - deferred &&
              standing->expiry == group.expiry,
          "lane {} does not stand where it should", lane);
}

void accept_or_rewind(World& world) {
  const std::optional<GroupName> name = any_group(world);
  if (!name) return;
  const std::uint32_t partition = any_partition(world, name->queue);
  const Offset offset = any_offset(world, name->queue, partition);
  Client& client = world.any_client();
  GroupHandle handle(client.handle(), name->queue, name->group);
  Model::Version version = 0;
  if (name->group.empty() || world.random.one_in(2)) {
    const Run run{world.random.one_in(2) ? 0 : offset, offset + world.random.below(4)};
    require(bool(handle.accept(partition, run)), "a run was not accepted");
    const Id lane = known(world, name->queue).groups.at(name->group).lanes[partition];
    version = world.model.accept(name->queue, lane, run);
  } else {
    require(bool(handle.rewind(partition, offset)), "a group was not rewound");
    const std::size_t held = world.model.contents().held.size();
    version = world.model.rewind(name->queue, name->group, partition, offset);
    if (const std::size_t count = world.model.contents().held.size() - held) {
      world.tally["messages brought back by a rewind"] += count;
    }
  }
  check_standing(world, handle, *name, partition);
  if (world.random.one_in(3)) return;
  client.handle().hold_for_settlements();
  client.answer(version);
}

void release_by_offset(World& world) {
  std::list<Client::Reader>& readers = world.any_client().readers;
  if (readers.empty()) return;
  Client::Reader& reader = world.random.pick(readers);
  if (reader.was_cancelled) return;
  const Contents::Group& group = known(world, reader.queue).groups.at(reader.spec.group);
  const std::size_t count = world.model.leased_to(reader.spec.taker).size();
  const Settlement settlement = world.random.one_in(2) ? Settlement::Fail : Settlement::Release;
  if (world.random.one_in(3)) {
    reader.subscription->release(std::nullopt, settlement);
    world.model.release(reader.spec.taker, std::nullopt);
  } else {
    // It may be another consumer's, or nobody's.
    const std::uint32_t partition = any_partition(world, reader.queue);
    const Offset offset = any_offset(world, reader.queue, partition);
    reader.subscription->release(koine::Place{partition, offset}, settlement);
    world.model.release(reader.spec.taker, Place{group.lanes[partition], offset});
  }
  const std::size_t left = world.model.leased_to(reader.spec.taker).size();
  require(reader.subscription->unsettled_count() == left, "a consumer of {} holds {}, not {}",
          reader.queue, reader.subscription->unsettled_count(), left);
  if (left < count) world.tally["leases released by offset"] += count - left;
}

void drop_oldest(World& world) {
  const std::string* queue = world.any_queue();
  if (queue == nullptr) return;
  const std::uint32_t partition = any_partition(world, *queue);
  drop_below(world, *queue, partition, any_offset(world, *queue, partition));
}

void grow(World& world) {
  const std::string* queue = world.any_queue();
  if (queue == nullptr) return;
  const auto count = static_cast<std::uint32_t>(world.random.between(1, grown_partitions_max));
  Client& client = world.any_client();
  LogHandle log = open_log(client, *queue, Right::Configure);
  if (!was_taken(log.admit_change(), "more partitions")) return;
  log.grow_to(count);
  Model::Version version = 0;
  while (known(world, *queue).ends.size() < count) {
    version = world.model.add_partition(*world.broker.host().state().find_queue(*queue));
  }
  client.answer(version);
}

constexpr Operation of_offsets[] = {
    {"append a batch", 10, append_batch},
    {"read by offset", 6, read_by_offset},
    {"accept a run or rewind", 12, accept_or_rewind},
    {"release by offset", 5, release_by_offset},
    {"drop the oldest", 2, drop_oldest},
    {"add partitions", 2, grow},
};

}  // namespace

std::span<const Operation> offset_operations() { return of_offsets; }

LogHandle open_log(Client& client, const std::string& queue, Right right) {
  const Answer<LogHandle> log = LogHandle::open(client.handle(), queue, right);
  require(bool(log), "queue {} is missing", queue);
  return *log;
}

void drop_below(World& world, const std::string& queue, std::uint32_t partition, Offset before) {
  Client& client = world.any_client();
  open_log(client, queue, Right::Configure).drop(partition, before);
  Model::Version version = 0;
  for (const auto& [name, group] : known(world, queue).groups) {
    version = world.model.accept(queue, group.lanes[partition], {0, before});
  }
  client.answer(version);
  world.model.history().end_operation();
}

}  // namespace koine::test
