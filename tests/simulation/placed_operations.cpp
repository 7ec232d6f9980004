#include "access/group_handle.h"
#include "simulation/operation.h"

namespace koine::test {
namespace {

const Contents::Queue& queue_named(World& world, const GroupName& name) {
  return world.model.contents().queues.at(name.queue);
}

void amend(World& world) {
  Client& client = world.any_client();
  if (client.leases.empty()) return;
  const LeaseToken lease = world.random.pick(client.leases);
  const Table headers{{std::to_string(world.random.below(3)), {world.random.bytes(5)}}};
  const bool was_amended = static_cast<bool>(client.handle().amend(lease, headers));
  require(was_amended == world.model.amend(lease, headers),
          "offset {} of lane {} was amended wrongly", lease.offset, lease.lane);
  if (was_amended) ++world.tally["amended messages"];
}

void take_deferred(World& world) {
  const std::optional<GroupName> name = any_group(world);
  if (!name) return;
  const std::vector<Place> places = world.model.deferred(name->queue, name->group);
  if (!places.empty()) pull_deferred(world, world.any_client(), *name, world.random.pick(places));
}

void browse_one_partition(World& world) {
  const std::optional<GroupName> name = any_group(world);
  if (!name) return;
  const Contents::Queue& queue = queue_named(world, *name);
  koine::Place from{any_partition(world, name->queue)};
  const Id lane = queue.groups.at(name->group).lanes[from.partition];
  std::vector<std::pair<Offset, std::string>> seen;
  const Answer<bool> is_at_end =
      GroupHandle(world.any_client().handle(), name->queue, name->group)
          .browse({.shows_taken = true}, from, [&seen](const Sighting& it) {
            seen.emplace_back(it.delivery.place.offset, it.delivery.message.body);
            return true;
          });
  world.account_for_losses();
  if (!was_taken(is_at_end, "browsing")) return;
  const auto& held = world.model.contents().held;
  auto copy = held.lower_bound({lane, 0});
  const auto pass_lost_below = [&](Offset offset) {
    while (copy != held.end() && copy->first < Place{lane, offset} &&
           world.model.may_be_lost_while_leased(copy->first)) {
      ++copy;
    }
  };
  for (const auto& [offset, body] : seen) {
    pass_lost_below(offset);
    require(copy != held.end() && copy->first == Place{lane, offset} &&
                world.model.letter((copy++)->second).body() == body,
            "browsing lane {} showed offset {} wrongly", lane, offset);
  }
  pass_lost_below(UINT64_MAX);
  require(!*is_at_end || copy == held.end() || copy->first.lane != lane,
          "browsing lane {} ended early", lane);
}

void schedule_or_cancel(World& world) {
  const std::optional<GroupName> name = any_group(world);
  if (!name) return;
  Client& client = world.any_client();
  if (const auto& tickets = queue_named(world, *name).tickets;
      !tickets.empty() && world.random.one_in(2)) {
    const Offset ticket = world.random.pick(tickets);
    require(*client.handle().cancel_delayed(name->queue, ticket), "ticket {} is missing", ticket);
    client.answer(world.model.cancel(name->queue, ticket));
    ++world.tally["cancelled schedules"];
    return;
  }
  const Answer<PublishReceipt> receipt = client.handle().send(
      name->queue, {Format::Amqp09, "", name->queue, "", "later"}, {.delay = duration_max});
  if (was_taken(receipt, "a schedule"))
    client.answer(world.model.schedule(name->queue, receipt->offset));
}

constexpr Operation of_places[] = {
    {"amend", 6, amend},
    {"take a deferred message", 6, take_deferred},
    {"browse", 4, browse_one_partition},
    {"schedule or cancel", 4, schedule_or_cancel},
};

}  // namespace

std::span<const Operation> placed_operations() { return of_places; }

void pull_deferred(World& world, Client& client, const GroupName& name, Place place) {
  const std::uint32_t partition =
      queue_named(world, name).groups.at(name.group).partition_of(place.lane);
  Client::Reader reader(client, name.queue,
                        {.group = name.group, .taker = Model::asks_for_deferred});
  const Answer<bool> found = GroupHandle(client.handle(), name.queue, name.group)
                                 .pull_deferred({partition, place.offset}, reader.spec, reader);
  world.account_for_losses();
  world.model.history().end_operation();
  if (!was_taken(found, "a pull by place")) return;
  require(*found || !world.model.contents().held.contains(place), "deferred offset {} is missing",
          place.offset);
  ++world.tally["deferred messages taken by place"];
}

}  // namespace koine::test
