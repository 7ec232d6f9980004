#include <array>

#include "access/list_handle.h"
#include "access/transaction.h"
#include "simulation/operation.h"
#include "simulation/violation.h"
#include "support/number_codec.h"

namespace koine::test {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t queue_names = 5;

TakeSpec any_take(World& world, const std::string& group) {
  TakeSpec spec{.group = group, .settle_on_delivery = world.random.one_in(4)};
  if (world.random.one_in(3)) spec.lease_duration = Millis(world.random.between(1, 500));
  return spec;
}

Settlement any_settlement(World& world) {
  constexpr std::array others{Settlement::Release, Settlement::Fail, Settlement::Reject,
                              Settlement::Defer};
  return world.random.one_in(4) ? world.random.pick(others) : Settlement::Accept;
}

/// Takes some of the client's leases: mostly the oldest, and sometimes any.
std::vector<LeaseToken> take_leases(World& world, Client& client) {
  std::vector<LeaseToken> taken;
  const bool is_in_order = !world.random.one_in(3);
  for (auto count = world.random.between(1, 30); count > 0 && !client.leases.empty(); --count) {
    const std::size_t index = is_in_order ? 0 : world.random.below(client.leases.size());
    taken.push_back(client.leases[index]);
    client.leases.erase(client.leases.begin() + static_cast<std::ptrdiff_t>(index));
  }
  return taken;
}

void declare_queue(World& world) {
  const std::string name = fmt::format("q{}", world.random.below(queue_names));
  Client& client = world.any_client();
  if (const auto known = world.model.contents().queues.find(name);
      known != world.model.contents().queues.end()) {
    const Answer<QueueInfo> info = client.handle().find_queue(name);
    world.account_for_losses();
    require(info && info->ready_count == world.model.ready(name, "").size(),
            "queue {} is missing or has the wrong count", name);
    client.answer(known->second.is_kept ? world.model.history().version() : 0);
    return;
  }
  const QueueSpec spec{
      .kind = world.random.one_in(5) ? QueueKind::Topic : QueueKind::Work,
      .durable = !world.random.one_in(6),
      .partitions = world.random.one_in(4) ? 3U : 1U,
      .order = world.random.one_in(3) ? PartitionOrder::ByKey : PartitionOrder::RoundRobin};
  if (!was_taken(client.handle().create_queue(name, spec), "a new queue")) return;
  client.answer(world.model.add_queue(*world.broker.host().state().find_queue(name)));
}

void delete_queue(World& world) {
  const std::string* found = world.any_queue();
  if (found == nullptr) return;
  const std::string name = *found;
  Client& client = world.any_client();
  const Answer<std::uint64_t> count = client.handle().delete_queue(name);
  require(count && *count == world.model.ready(name, "").size(), "{} was deleted wrongly", name);
  client.answer(world.model.remove_queue(name));
}

void purge(World& world) {
  const std::optional<GroupName> name = any_group(world);
  if (!name || !name->group.empty()) return;
  Client& client = world.any_client();
  // A purge may first find its head damaged. Afterwards that could not be told from the rest.
  require(bool(client.handle().peek_queue(name->queue)), "queue {} is missing", name->queue);
  world.account_for_losses();
  const bool takes_leased = world.random.one_in(2);
  const Answer<std::uint64_t> count = client.handle().purge_queue(
      name->queue, takes_leased ? PurgeScope::Everything : PurgeScope::Ready);
  require(count && *count == world.model.ready(name->queue, "").size(), "{} was purged wrongly",
          name->queue);
  client.answer(world.model.purge(name->queue, takes_leased));
}

void set_note(World& world) {
  const std::string* queue = world.any_queue();
  Client& client = world.any_client();
  if (queue == nullptr || !was_taken(client.handle().admit_queue_change(*queue), "a note")) return;
  const std::string name = std::to_string(world.random.below(3));
  const std::string value = world.random.bytes(world.random.below(40));
  require(bool(client.handle().set_note(*queue, name, value)), "a note was not set");
  client.answer(world.model.set_note(*queue, name, value));
}

void declare_group(World& world) {
  const std::string* queue = world.any_queue();
  const std::string name = fmt::format("g{}", world.random.below(2));
  if (queue == nullptr || world.model.contents().queues.at(*queue).groups.contains(name)) return;
  const GroupStart start = world.random.one_in(2) ? GroupStart::Oldest : GroupStart::Next;
  Client& client = world.any_client();
  if (!was_taken(client.handle().ensure_group(*queue, name, {.start = start}), "a group")) return;
  const Group& made = *world.broker.host().state().find_queue(*queue)->find_group(name);
  client.answer(world.model.add_group(made, start));
}

void delete_group(World& world) {
  const std::optional<GroupName> name = any_group(world);
  if (!name || name->group.empty()) return;
  Client& client = world.any_client();
  require(bool(client.handle().delete_group(name->queue, name->group)), "a group was not deleted");
  client.answer(world.model.remove_group(name->queue, name->group));
}

void bind_or_unbind(World& world) {
  const std::string* queue = world.any_queue();
  if (queue == nullptr) return;
  const Contents::Binding binding{*queue, world.random.one_in(2) ? Model::fanout : Model::direct,
                                  std::to_string(world.random.below(2))};
  const BindingSpec spec{binding.exchange, binding.queue, false, binding.key};
  Client& client = world.any_client();
  if (world.random.one_in(4)) {
    require(bool(client.handle().unbind(spec)), "a binding was not removed");
    client.answer(world.model.unbind(binding));
  } else if (was_taken(client.handle().bind(spec), "a binding")) {
    client.answer(world.model.bind(binding));
  }
}

void publish(World& world) {
  Client& client = world.any_client();
  const std::uint64_t burst = world.random.one_in(10) ? 60 : 6;
  for (auto count = world.random.between(1, burst); count > 0 && !client.stalled; --count) {
    Letter letter = world.new_letter();
    if (!world.random.one_in(4)) letter.ordering_key = std::to_string(world.random.below(4));
    client.publish(letter);
    world.model.history().end_operation();
  }
}

void send_with_identity(World& world) {
  const std::optional<GroupName> name = any_group(world);
  if (!name) return;
  Letter letter = world.new_letter();
  letter.exchange = "";
  letter.key = name->queue;
  const char key = static_cast<char>(world.random.below(4));
  const Identity identity{{key}, Millis(world.random.between(1, 20'000)), letter.id, true};
  const std::string head = letter.head();
  const std::string body = letter.body();
  Client& client = world.any_client();
  const Answer<PublishReceipt> receipt = client.handle().send(
      letter.key, {Format::Amqp09, "", letter.key, head, body}, {.identity = identity});
  if (!was_taken(receipt, "a send")) return;
  const WallTime now = world.broker.now().wall;
  require(receipt->repeat_of == world.model.first_copy(letter.key, key, now),
          "message {} was wrongly taken for {}", letter.id,
          receipt->repeat_of ? "a repeat" : "new");
  if (!receipt->repeat_of) {
    client.answer(world.model.publish_once(letter, key, now + identity.window));
    return;
  }
  ++world.tally["repeats that were dropped"];
  const bool is_kept = world.model.contents().queues.at(letter.key).is_kept;
  client.answer(is_kept ? world.model.history().version() : 0);
}

void transact(World& world) {
  Client& client = world.any_client();
  Transaction transaction(client.handle());
  std::vector<Letter> letters(world.random.below(4));
  for (Letter& letter : letters) {
    letter = world.new_letter();
    const std::string head = letter.head();
    const std::string body = letter.body();
    require(bool(transaction.publish({Format::Amqp09, letter.exchange, letter.key, head, body})),
            "a transaction refused message {}", letter.id);
  }
  const std::vector<LeaseToken> leases = take_leases(world, client);
  for (const LeaseToken& lease : leases) transaction.settle({{0, lease}}, Settlement::Accept);
  if (world.random.one_in(5) || !was_taken(transaction.commit(), "a commit")) {
    for (const Ledger::Item& item : transaction.roll_back()) client.leases.push_back(item.lease);
    return;
  }
  Model::Version version = 0;
  for (const Letter& letter : letters) version = std::max(version, world.model.publish(letter));
  for (const LeaseToken& lease : leases) {
    version = std::max(version, world.model.settle(lease, Settlement::Accept));
  }
  client.answer(version);
}

void subscribe(World& world, Client& client, const std::string& queue, const ConsumerSpec& spec) {
  Client::Reader& reader = client.readers.emplace_back(client, queue, spec.take);
  reader.filter = spec.filter;
  reader.partition = spec.partition;
  // The host takes each consumer for one taker.
  reader.spec.taker = client.handle().new_taker();
  auto subscription = client.handle().subscribe(queue, spec, reader);
  require(bool(subscription), "a consumer of {} was refused", queue);
  reader.subscription = std::move(*subscription);
  world.model.mark_worked(queue, spec.take.group);
  world.model.history().end_operation();
}

void consume(World& world) {
  const std::optional<GroupName> name = any_group(world);
  if (!name) return;
  ConsumerSpec spec{.take = any_take(world, name->group),
                    .priority = static_cast<std::int32_t>(world.random.below(2))};
  if (!world.random.one_in(4)) spec.credit.messages = world.random.between(1, 40);
  if (world.random.one_in(4)) spec.credit.bytes = world.random.between(1, 10'000);
  constexpr std::array filters{"x % 3 == 0", "x % 3 == 1", "x < 128", "x == 7"};
  // A queue with ordering keys refuses filters.
  if (world.random.one_in(2) && !world.model.is_keyed(name->queue)) {
    spec.filter = expression(world.random.pick(filters));
  }
  if (world.random.one_in(4) && !world.model.is_keyed(name->queue)) {
    spec.partition = any_partition(world, name->queue);
  }
  // A consumer whose leases run out is given them again for ever, which only costs time.
  if (spec.take.lease_duration) spec.take.lease_duration = *spec.take.lease_duration + 1s;
  subscribe(world, world.any_client(), name->queue, spec);
}

void cancel(World& world) {
  std::list<Client::Reader>& readers = world.any_client().readers;
  if (!readers.empty()) readers.pop_front();
}

void pull(World& world) {
  const std::optional<GroupName> name = any_group(world);
  if (!name) return;
  Client& client = world.any_client();
  Client::Reader reader(client, name->queue, any_take(world, name->group));
  if (world.random.one_in(2)) reader.spec.taker = client.handle().new_taker();
  for (auto count = reader.spec.taker == 0 ? 1 : world.random.between(1, 10); count > 0; --count) {
    if (client.is_congested()) return;
    world.model.mark_worked(name->queue, name->group);
    const Answer<bool> found = client.handle().pull(name->queue, reader.spec, reader);
    world.account_for_losses();
    world.model.history().end_operation();
    if (!was_taken(found, "a pull")) return;
    if (*found) continue;
    for (const Place place : world.model.ready(name->queue, name->group)) {
      require(world.model.is_blocked(place, 0), "a pull missed a ready message");
      ++world.tally["messages that waited for their key"];
    }
    return;
  }
}

void renew(World& world) {
  Client& client = world.any_client();
  if (client.leases.empty()) return;
  const LeaseToken lease = world.random.pick(client.leases);
  const Millis duration(world.random.between(1, 2000));
  const bool was_renewed = static_cast<bool>(client.handle().renew(lease, duration));
  require(was_renewed == world.model.renew(lease, world.broker.now().instant + duration),
          "the lease of offset {} in lane {} was {}", lease.offset, lease.lane,
          was_renewed ? "over, yet renewed" : "good, yet not renewed");
  if (was_renewed) ++world.tally["renewed leases"];
}

/// The host asks leave just before each move, which is how the model hears of it.
void redrive(World& world) {
  const std::optional<GroupName> name = any_group(world);
  if (!name || !name->group.empty()) return;
  Host& host = world.broker.host();
  Queue& source = *host.state().find_queue(name->queue);
  const auto may_enter = [&world, &source](std::string_view destination) {
    const Queue* queue = world.broker.host().state().find_queue(destination);
    if (queue == nullptr || queue == &source || !queue->is_kept()) return false;
    // Nothing there would hold it, so it must stay.
    if (queue->groups.empty()) return true;
    const Lane& lane = *std::ranges::find_if(source.work_group()->lanes,
                                             [](const Lane& it) { return it.ready_count() > 0; });
    world.model.redrive({lane.id, lane.next_ready()}, queue->name);
    ++world.tally["redriven messages"];
    return true;
  };
  RedriveSpec spec{.destination = *world.any_queue()};
  if (world.random.one_in(2)) spec.messages_per_second = 500;
  if (!host.redrives().start(source, spec, may_enter)) {
    const std::uint64_t running = host.redrives().tasks_of(source).at(0).id;
    require(host.redrives().cancel(source, running).has_value(), "a redrive was not cancelled");
  }
  world.account_for_losses();
}

void take_from_list(World& world) {
  const std::string* found = world.any_queue();
  if (found == nullptr) return;
  const std::string name = *found;
  Client& client = world.any_client();
  ListHandle lists(client.handle(), Format::Amqp09);
  const ListEnd end = world.random.one_in(2) ? ListEnd::Left : ListEnd::Right;
  std::optional<std::pair<ElementId, std::string>> seen;
  const Answer<void> visited =
      lists.visit({0, name}, end, world.random.below(4), [&](ElementId id, ByteView element) {
        seen.emplace(id, element);
        return false;
      });
  if (world.broker.has_died()) {
    world.replace_dead_broker();
    return;
  }
  world.account_for_losses();
  require(*lists.length({0, name}) == world.model.ready(name, "").size(), "{} has a wrong length",
          name);
  if (!was_taken(visited, "a look at a list") || !seen) return;
  require(bool(lists.remove({0, name}, std::array{seen->first})), "an element was not removed");
  lists.hold();
  client.answer(world.model.pop({seen->first.lane, seen->first.offset}, seen->second));
}

void settle(World& world) {
  Client& client = world.any_client();
  Model::Version version = 0;
  for (const LeaseToken& lease : take_leases(world, client)) {
    version = std::max(version, client.settle(lease, any_settlement(world)));
    world.model.history().end_operation();
  }
  if (world.random.one_in(2)) return;
  client.handle().hold_for_settlements();
  client.answer(version);
}

void reconnect(World& world) {
  world.clients.front().hang_up();
  world.clients.pop_front();
  world.clients.emplace_back(world.broker, world.model);
}

void drain_any_group(World& world) {
  if (const std::optional<GroupName> name = any_group(world))
    drain(world, name->queue, name->group);
}

constexpr Operation of_clients[] = {
    {"declare a queue", 8, declare_queue},
    {"delete a queue", 1, delete_queue},
    {"purge", 2, purge},
    {"set a note", 2, set_note},
    {"declare a group", 3, declare_group},
    {"delete a group", 1, delete_group},
    {"bind or unbind", 5, bind_or_unbind},
    {"publish", 50, publish},
    {"send with an identity", 10, send_with_identity},
    {"transact", 10, transact},
    {"consume", 8, consume},
    {"cancel", 4, cancel},
    {"pull", 15, pull},
    {"renew a lease", 8, renew},
    {"start or cancel a redrive", 3, redrive},
    {"take from a list", 10, take_from_list},
    {"settle", 40, settle},
    {"reconnect", 2, reconnect},
    {"drain a group", 2, drain_any_group},
};

}  // namespace

std::optional<GroupName> any_group(World& world) {
  const std::string* queue = world.any_queue();
  if (queue == nullptr) return std::nullopt;
  const auto& groups = world.model.contents().queues.at(*queue).groups;
  if (groups.empty()) return std::nullopt;
  const std::string& group = world.random.pick(groups).first;
  if (group == keeper_name) return std::nullopt;
  return GroupName{*queue, group};
}

std::uint32_t any_partition(World& world, const std::string& queue) {
  const std::size_t count = world.model.contents().queues.at(queue).ends.size();
  return static_cast<std::uint32_t>(world.random.below(count));
}

std::span<const Operation> client_operations() { return of_clients; }

void drain(World& world, const std::string& queue, const std::string& group) {
  std::uint64_t subscribed_in = 0;
  world.await(fmt::format("group '{}' of {} was drained", group, queue), [&] {
    // A crash on the way may take the group, and takes the consumer.
    const auto& queues = world.model.contents().queues;
    if (!queues.contains(queue) || !queues.at(queue).groups.contains(group)) return true;
    if (std::exchange(subscribed_in, world.tally["recoveries"]) != world.tally["recoveries"]) {
      subscribe(world, world.clients.front(), queue, {.take = {.group = group}});
    }
    for (const Place place : world.model.deferred(queue, group)) {
      pull_deferred(world, world.clients.front(), {queue, group}, place);
    }
    bool is_waiting = false;
    for (Client& client : world.clients) {
      Model::Version version = 0;
      for (const LeaseToken& lease : client.leases) {
        version = std::max(version, client.settle(lease, Settlement::Accept));
        world.model.history().end_operation();
      }
      if (!std::exchange(client.leases, {}).empty()) {
        client.handle().hold_for_settlements();
        client.answer(version);
      }
      is_waiting |= client.is_waiting();
    }
    const Contents::Queue& drained = queues.at(queue);
    return !is_waiting && world.model.contents().places(drained.groups.at(group)).empty();
  });
  if (subscribed_in == world.tally["recoveries"]) world.clients.front().readers.pop_back();
  if (world.is_disk_full()) ++world.tally["drains on a full disk"];
}

}  // namespace koine::test
