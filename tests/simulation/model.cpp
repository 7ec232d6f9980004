#include "simulation/model.h"

#include <algorithm>
#include <array>

#include "simulation/violation.h"
#include "support/number_codec.h"
#include "support/random.h"

namespace koine::test {

std::string Letter::mark() const { return fmt::format("<letter {}>", id); }
std::string Letter::head() const { return Random(~id).bytes(id % 7); }
std::string Letter::body() const {
  return (mark() + Random(id).bytes(body_size)).substr(0, body_size);
}

std::vector<Place> Model::ready(const std::string& queue_name, const std::string& group) const {
  const Contents::Queue& queue = contents().queues.at(queue_name);
  if (!queue.groups.contains(group)) return {};
  std::vector<Place> places = contents().places(queue.groups.at(group));
  std::erase_if(places, [this](Place place) { return is_out_of_line(place); });
  return places;
}

std::vector<Place> Model::deferred(const std::string& queue_name, const std::string& group) const {
  const Contents::Queue& queue = contents().queues.at(queue_name);
  std::vector<Place> places = contents().places(queue.groups.at(group));
  std::erase_if(places,
                [this](Place it) { return is_leased(it) || !contents().deferred.contains(it); });
  return places;
}

std::size_t Model::held_size() const {
  constexpr std::size_t overhead = 40;
  std::size_t size = 0;
  for (const auto& [place, id] : contents().held) size += letter(id).body_size + overhead;
  for (const auto& [name, list] : contents().keyed.lists) {
    for (const Offset offset : list.elements) {
      size += list_letters.at({list.id, offset}).body_size + overhead;
    }
  }
  return size;
}

Model::Version Model::add_queue(const koine::Queue& made) {
  Contents::Queue queue{made.id, made.is_kept(), made.spec.order == PartitionOrder::ByKey,
                        std::vector<Offset>(made.spec.partitions)};
  if (made.spec.kind == QueueKind::Work)
    queue.groups[""] = Contents::Group::of(*made.find_group(""));
  history_.apply(queue.is_kept,
                 [queue, name = made.name](Contents& it) { it.queues[name] = queue; });
  return queue.is_kept ? history_.version() : 0;
}

Model::Version Model::remove_queue(const std::string& queue) {
  return change(queue, [queue](Contents& it) { it.remove_queue(queue); });
}

Model::Version Model::add_group(const Group& made, GroupStart start) {
  const std::string& queue_name = made.queue->name;
  const Contents::Group group = Contents::Group::of(made);
  return change(queue_name, [queue_name, name = made.name, group, start](Contents& it) {
    Contents::Queue& queue = it.queues.at(queue_name);
    for (const auto& [other_name, other] : queue.groups) {
      if (start != GroupStart::Oldest) break;
      for (const Place place : it.places(other)) {
        it.held[{group.lanes[other.partition_of(place.lane)], place.offset}] = it.held.at(place);
      }
    }
    queue.groups[name] = group;
  });
}

Model::Version Model::remove_group(const std::string& queue, const std::string& group) {
  return change(queue, [queue, group](Contents& it) { it.remove_group(queue, group); });
}

Model::Version Model::bind(const Contents::Binding& binding) {
  return change(binding.queue, [binding](Contents& it) { it.bindings.insert(binding); });
}

Model::Version Model::unbind(const Contents::Binding& binding) {
  return change(binding.queue, [binding](Contents& it) { it.bindings.erase(binding); });
}

Model::Version Model::purge(const std::string& queue, bool takes_leased) {
  const Contents::Queue& purged = contents().queues.at(queue);
  const std::vector<Place> places =
      takes_leased ? contents().places(purged.groups.at("")) : ready(queue, "");
  return change(queue, [places, queue, takes_leased](Contents& it) {
    for (const Place place : places) it.held.erase(place);
    if (takes_leased) it.queues.at(queue).tickets.clear();
  });
}

Model::Version Model::schedule(const std::string& queue, Offset ticket) {
  return change(queue, [=](Contents& it) { it.queues.at(queue).tickets.insert(ticket); });
}

Model::Version Model::cancel(const std::string& queue, Offset ticket) {
  return change(queue, [=](Contents& it) { it.queues.at(queue).tickets.erase(ticket); });
}

bool Model::amend(const LeaseToken& lease, const Table& headers) {
  const Place place{lease.lane, lease.offset};
  if (is_stale(lease) || !is_leased(place)) return false;
  change(*queue_of(place.lane), [=](Contents& it) { overlay(it.amended[place], headers); });
  return true;
}

Model::Version Model::set_note(const std::string& queue, const std::string& name,
                               const std::string& value) {
  return change(queue, [=](Contents& it) { it.queues.at(queue).notes[name] = value; });
}

Model::Version Model::pop(Place place, ByteView element) {
  require(contents().held.contains(place) && !is_leased(place) &&
              letter(contents().held.at(place)).body() == element,
          "a list showed offset {} of lane {} wrongly", place.offset, place.lane);
  mark_worked(*queue_of(place.lane), "");
  return drop(place);
}

std::vector<std::string> Model::route(const Letter& letter) const {
  std::set<std::string> queues;
  if (letter.exchange.empty() && contents().queues.contains(letter.key)) queues.insert(letter.key);
  for (const Contents::Binding& binding : contents().bindings) {
    if (binding.exchange != letter.exchange) continue;
    if (binding.exchange == fanout || binding.key == letter.key) queues.insert(binding.queue);
  }
  return {queues.begin(), queues.end()};
}

Model::Version Model::publish(const Letter& letter) {
  letters_[letter.id] = letter;
  Version version = 0;
  for (const std::string& name : route(letter)) {
    version = std::max(version, append(name, letter.id, letter.partition));
  }
  return stored_in_[letter.id] = version;
}

std::optional<MessageId> Model::first_copy(const std::string& queue, char identity,
                                           WallTime now) const {
  const auto found = contents().first_copies.find({contents().queues.at(queue).id, identity});
  if (found == contents().first_copies.end() || found->second.until <= now) return std::nullopt;
  return found->second.id;
}

Model::Version Model::publish_once(const Letter& letter, char identity, WallTime until) {
  publish(letter);
  return change(letter.key, [queue = letter.key, id = letter.id, identity, until](Contents& it) {
    it.first_copies[{it.queues.at(queue).id, identity}] = {id, until};
  });
}

std::uint32_t Model::choose_partition(const Contents::Queue& queue, MessageId id) {
  // What Kafka's partitioner makes of the keys "0" to "3".
  constexpr std::array<std::size_t, 4> hashes{971027396, 154038159, 648968168, 999318143};
  if (queue.ends.size() == 1) return 0;
  const std::string& key = letter(id).ordering_key;
  const std::size_t number = key.empty() ? next_partition_[queue.id]++ : hashes.at(std::stoul(key));
  return static_cast<std::uint32_t>(number % queue.ends.size());
}

Model::Version Model::append(const std::string& name, MessageId id,
                             std::optional<std::uint32_t> named) {
  const Contents::Queue& queue = contents().queues.at(name);
  if (queue.groups.empty()) return 0;
  const std::uint32_t partition = named ? *named : choose_partition(queue, id);
  arrivals_[{queue.id, partition, queue.ends[partition]}] = now_.wall;
  return change(name, [name, partition, id](Contents& it) {
    Contents::Queue& target = it.queues.at(name);
    const Offset offset = target.ends[partition]++;
    for (const auto& group : target.groups) it.held[{group.second.lanes[partition], offset}] = id;
  });
}

void Model::redrive(Place place, const std::string& destination) {
  require(contents().held.contains(place) && !is_leased(place),
          "offset {} of lane {} was redriven, though it was not ready", place.offset, place.lane);
  const MessageId id = contents().held.at(place);
  redriven_.emplace(id, destination);
  append(destination, id, std::nullopt);
  drop(place);
}

bool Model::is_keyed(const std::string& queue) const {
  return contents().queues.at(queue).is_keyed;
}

bool Model::is_blocked(Place place, std::uint64_t taker) const {
  if (!is_keyed(*queue_of(place.lane)) || key_at(place).empty()) return false;
  return std::ranges::any_of(leases_, [&](const auto& entry) {
    const auto& [other, lease] = entry;
    return other.lane == place.lane && lease.is_live && contents().held.contains(other) &&
           !contents().deferred.contains(other) && key_at(other) == key_at(place) &&
           (taker == 0 || taker != lease.taker);
  });
}

Model::Version Model::deliver(const Delivery& delivery, const TakeSpec& spec, const Filter& filter,
                              Instant now) {
  const Place place{delivery.lease.lane, delivery.lease.offset};
  const auto copy = contents().held.find(place);
  require(copy != contents().held.end(), "lane {} delivered offset {}, which it does not hold",
          place.lane, place.offset);
  const Letter& due = letter(copy->second);
  const RawMessage& message = delivery.message;
  const std::string& queue = *queue_of(place.lane);
  const bool has_its_address =
      (message.exchange == due.exchange && message.routing_key == due.key) ||
      (message.exchange.empty() && message.routing_key == queue &&
       redriven_.contains({due.id, queue}));
  require(message.body == due.body() && message.head == due.head() && has_its_address &&
              delivery.ordering_key == due.ordering_key,
          "message {} was not delivered as it was published", due.id);
  require(!is_leased(place), "message {} was delivered while it was leased", due.id);
  require(delivery.redelivered || !seen_.contains(place) || rewound_.contains(place),
          "message {} came again unmarked", due.id);
  require(takes(filter, due.id), "message {} passed a filter that it fails", due.id);
  require(delivery.is_deferred == contents().deferred.contains(place) &&
              decode_amended_headers(delivery.amended_headers) == contents().amendment_of(place),
          "message {} came without what its consumers had done to it", due.id);
  if (delivery.is_deferred) {
    require(spec.taker == asks_for_deferred, "deferred message {} came unasked", due.id);
  } else if (is_keyed(queue)) {
    check_key_order(place, spec.taker);
  } else {
    check_order(place, filter, delivery.lease.delivery > 1);
  }
  if (spec.settle_on_delivery) {
    drop(place);
  } else {
    leases_[place] = {delivery.lease.delivery, true,
                      spec.lease_duration ? now + *spec.lease_duration : never, spec.taker};
  }
  return version_of(queue, due.id);
}

bool Model::takes(const Filter& filter, MessageId id) const {
  if (filter.takes_everything()) return true;
  Codecs codecs;
  codecs.add(NumberCodec::instance());
  const std::string head = letter(id).head();
  return filter.matches(codecs, {.format = Format::Amqp09, .head = head});
}

/// Of what a consumer takes, it gets the lowest offset that is ready, unless that message is lost.
/// Only a redelivery may pass a message, and then only one that was put aside.
void Model::check_order(Place place, const Filter& filter, bool is_redelivery) const {
  for (auto copy = contents().held.lower_bound({place.lane, 0}); copy->first != place; ++copy) {
    require(is_out_of_line(copy->first) || damaged_.contains(copy->second) ||
                (is_redelivery && !leases_.contains(copy->first)) || !takes(filter, copy->second),
            "lane {} delivered offset {} before {}", place.lane, place.offset, copy->first.offset);
  }
}

void Model::check_key_order(Place place, std::uint64_t taker) const {
  require(!is_blocked(place, taker), "lane {} delivered offset {} while its key was leased",
          place.lane, place.offset);
  if (key_at(place).empty()) return;
  for (auto copy = contents().held.lower_bound({place.lane, 0}); copy->first != place; ++copy) {
    require(key_at(copy->first) != key_at(place) || is_out_of_line(copy->first) ||
                damaged_.contains(copy->second),
            "lane {} delivered offset {} before {}, which has its key", place.lane, place.offset,
            copy->first.offset);
  }
}

const std::string& Model::key_at(Place place) const {
  return letter(contents().held.at(place)).ordering_key;
}

bool Model::is_stale(const LeaseToken& lease) const {
  const Place place{lease.lane, lease.offset};
  const auto latest = leases_.find(place);
  return !contents().held.contains(place) || latest == leases_.end() ||
         latest->second.delivery != lease.delivery;
}

Model::Version Model::settle(const LeaseToken& lease, Settlement settlement) {
  const Place place{lease.lane, lease.offset};
  const bool is_final = settlement == Settlement::Accept || settlement == Settlement::Reject;
  if (is_stale(lease)) return is_final && !contents().held.contains(place) ? history_.version() : 0;
  if (is_final) return drop(place);
  if (!std::exchange(leases_.at(place).is_live, false) || settlement != Settlement::Defer) return 0;
  return change(*queue_of(place.lane), [place](Contents& it) { it.deferred.insert(place); });
}

bool Model::renew(const LeaseToken& lease, Instant deadline) {
  const Place place{lease.lane, lease.offset};
  if (is_stale(lease) || !is_leased(place)) return false;
  leases_.at(place).deadline = deadline;
  return true;
}

void Model::expire_leases(Instant now) {
  for (auto& [place, lease] : leases_) lease.is_live &= now < lease.deadline;
}

void Model::account_for_losses(const State& state, std::uint64_t count) {
  std::vector<Place> lost;
  std::set<MessageId> messages;
  for (const auto& [place, id] : contents().held) {
    if (state.find_lane(place.lane)->holds(place.offset)) continue;
    require(damaged_.contains(id), "message {} was lost, though nothing had damaged it", id);
    lost.push_back(place);
    messages.insert(id);
  }
  // A group reports its own copy, and a reader by offset all the copies at once.
  require(messages.size() <= count && count <= lost.size(), "{} messages were lost and {} reported",
          lost.size(), count);
  for (const Place place : lost) drop(place);
}

void Model::recover(State& state, WallTime now) {
  history_.recover(Contents::of(state, now));
  leases_.clear();
  next_partition_.clear();
  // The place of a message that did not survive may be taken by another.
  std::erase_if(seen_, [this](Place place) { return !contents().held.contains(place); });
}

Model::Version Model::change(const std::string& queue, History::Change change) {
  const bool is_kept = contents().queues.at(queue).is_kept;
  history_.apply(is_kept, std::move(change));
  return is_kept ? history_.version() : 0;
}

Model::Version Model::drop(Place place) {
  leases_.erase(place);
  return change(*queue_of(place.lane), [place](Contents& it) { it.held.erase(place); });
}

const std::string* Model::queue_of(Id lane) const {
  for (const auto& [name, queue] : contents().queues) {
    for (const auto& [group_name, group] : queue.groups) {
      if (group.partition_of(lane) < group.lanes.size()) return &name;
    }
  }
  return nullptr;
}

bool Model::is_out_of_line(Place place) const {
  return is_leased(place) || contents().deferred.contains(place);
}

bool Model::is_leased(Place place) const {
  const auto lease = leases_.find(place);
  return lease != leases_.end() && lease->second.is_live;
}

}  // namespace koine::test
