#include "core/topology.h"

#include <algorithm>
#include <numeric>

#include "core/list_name.h"

namespace koine {
namespace {

constexpr std::size_t deletions_per_turn = 256;
constexpr Millis retired_check_interval{250};
constexpr Millis tidy_check_interval{10};

bool is_spent(const Queue& queue) {
  const Group* work = queue.work_group();
  return queue.list.is_private && work != nullptr && work->ready_count() == 0 &&
         work->waiters.empty();
}

bool is_in_use(const Queue& queue) {
  return std::ranges::any_of(queue.groups, [](const auto& it) { return !it->selections.empty(); });
}

}  // namespace

void Topology::drop_transient() {
  std::vector<Queue*> queues;
  std::vector<Queue*> lists;
  std::vector<Group*> groups;
  for (const auto& [id, queue] : state_.queues()) {
    if (!queue->is_kept() && !queue->is_retired) {
      queues.push_back(queue.get());
    } else if (is_spent(*queue)) {
      lists.push_back(queue.get());
    }
    for (const auto& group : queue->groups) {
      if (!group->durable) groups.push_back(group.get());
    }
  }
  for (Group* group : groups) delete_group(*group);
  for (Queue* queue : queues) delete_queue(*queue);
  for (Queue* list : lists) delete_if_spent(*list);
  std::vector<Id> exchanges;
  for (const auto& [id, exchange] : state_.exchanges()) {
    if (!exchange->spec.durable) exchanges.push_back(id);
  }
  for (const Id id : exchanges) {
    if (Exchange* exchange = state_.find_exchange(id)) delete_exchange(*exchange);
  }
}

void Topology::watch(Queue& queue) {
  if (queue.is_retired) {
    unused_timers_.set(queue.id, context_.now.instant);
    return;
  }
  find_tokens(queue);
  follow_rules(queue);
}

void Topology::find_tokens(Queue& queue) const {
  const Group* work = queue.work_group();
  queue.has_tokens = work != nullptr && tokens_.list_for && !is_hidden_name(queue.name) &&
                     !tokens_.list_for(queue.name).empty();
  if (queue.has_tokens) queue.tokens_for = static_cast<std::int64_t>(work->ready_count());
}

void Topology::advance() {
  apply_new_policies();
  for (std::size_t count = 0; count < deletions_per_turn; ++count) {
    const std::optional<Id> id = unused_timers_.take_due(context_.now.instant);
    if (!id) return;
    Queue& queue = *state_.find_queue(*id);
    if (queue.is_retired) {
      finish_retiring(queue);
      continue;
    }
    if (is_spent(queue)) {
      delete_if_spent(queue);
      continue;
    }
    if (is_in_use(queue) || !queue.rules.unused_ttl) continue;
    const Instant due = queue.last_used + queue.rules.unused_ttl.value_or(duration_max);
    if (due > context_.now.instant) {
      unused_timers_.set(*id, due);
    } else if (!has_tidied(queue)) {
      unused_timers_.set(*id, context_.now.instant + tidy_check_interval);
    } else {
      delete_queue(queue);
    }
  }
}

bool Topology::has_tidied(Queue& queue) {
  return std::ranges::all_of(queue.groups, [this](const auto& group) {
    return retention_.tidy(*group) == Retention::Outcome::Done;
  });
}

void Topology::finish_retiring(Queue& queue) {
  if (queue.has_doomed()) {
    unused_timers_.set(queue.id, context_.now.instant + retired_check_interval);
  } else {
    recorder_.record(record::QueueDeleted{queue.id});
  }
}

void Topology::mark_used(Queue& queue) {
  if (!queue.rules.unused_ttl) return;
  queue.last_used = context_.now.instant;
  unused_timers_.set(queue.id, queue.last_used + *queue.rules.unused_ttl);
}

void Topology::adopt(Queue& queue, ClientId client) {
  if (!queue.spec.exclusive || queue.owner != 0) return;
  queue.owner = client;
  exclusive_queues_.emplace(client, queue.id);
}

Answer<Queue*> Topology::open_queue(std::string_view name, ClientId client) const {
  Queue* queue = state_.find_queue(name);
  if (queue == nullptr) return Error::QueueNotFound;
  if (queue->owner != 0 && queue->owner != client) return Error::QueueLocked;
  return queue;
}

Answer<Queue*> Topology::create_queue(std::string_view name, const QueueSpec& spec, ClientId client,
                                      const std::optional<Keeping>& keeping) {
  if (!is_valid_queue_name(name)) return Error::InvalidName;
  if (state_.find_queue(name) != nullptr) return Error::NameTaken;
  if (state_.named_queue_count() >= context_.limits.queues || spec.partitions == 0 ||
      spec.partitions > partitions_max || !context_.has_room_for_lanes(spec.partitions)) {
    return Error::LimitReached;
  }
  Queue& queue = add_queue(name, spec, keeping);
  adopt(queue, client);
  return &queue;
}

Queue& Topology::add_queue(std::string_view name, const QueueSpec& spec,
                           const std::optional<Keeping>& keeping) {
  const Id id = state_.next_id();
  recorder_.record(record::QueueCreated{id, name, spec});
  if (spec.kind == QueueKind::Work) recorder_.record(record::GroupCreated{state_.next_id(), id});
  Queue& queue = *state_.find_queue(id);
  apply_policy(queue);
  if (keeping) set_keeping(queue, *keeping);
  watch(queue);
  return queue;
}

Answer<Queue*> Topology::create_list(std::string_view name, ListEnd oldest_end) {
  if (state_.private_list_count() >= context_.limits.lists) return Error::LimitReached;
  Queue& queue = add_queue(name, {.implicit = true});
  recorder_.record(record::ListChanged{queue.id, {true, oldest_end}});
  return &queue;
}

void Topology::rename_list(Queue& queue, std::string_view name) {
  roster_.cancel_all(*queue.work_group());
  recorder_.record(record::ListRenamed{queue.id, name});
  queue.rules = queue.spec.rules;
  apply_policy(queue);
  watch(queue);
}

void Topology::delete_if_spent(Queue& queue) {
  if (!is_spent(queue)) return;
  // The ids that it remembers would go with it.
  const WallTime until = state_.identities().last_forgotten_at(queue.id);
  if (until > context_.now.wall) {
    unused_timers_.set(queue.id, context_.instant_of(until));
  } else {
    delete_queue(queue);
  }
}

void Topology::set_rules(Queue& queue, const QueueRules& rules) {
  recorder_.record(record::QueueRulesChanged{queue.id, rules});
  apply_policy(queue);
  follow_rules(queue);
}

void Topology::set_keeping(Queue& queue, const Keeping& keeping) {
  if (queue.keeping == keeping) return;
  if (!queue.keeping) {
    recorder_.record(record::GroupCreated{
        state_.next_id(), queue.id, keeper_name, {.start = GroupStart::Oldest}});
  }
  recorder_.record(record::KeepingChanged{queue.id, keeping});
  ageing_.watch(queue);
}

void Topology::add_partition(Queue& queue) {
  record::PartitionAdded added{queue.id, state_.next_id(), std::vector<Id>(queue.groups.size())};
  std::iota(added.lanes.begin(), added.lanes.end(), added.partition + 1);
  recorder_.record(added);
  if (queue.quota) queue.partitions.back().index.charge_to(*queue.quota);
}

void Topology::cancel_delayed(const Queue& queue) {
  while (!queue.tickets.empty()) cancel_delayed(queue, queue.tickets.begin()->first);
}

bool Topology::cancel_delayed(const Queue& queue, Offset ticket) {
  const auto found = queue.tickets.find(ticket);
  if (found == queue.tickets.end()) return false;
  cancel_delayed({found->second, ticket, queue.id}, queue.name);
  return true;
}

void Topology::cancel_delayed(const record::Delayed& delayed, std::string_view destination) {
  context_.history.note({state_.delay_queue()->partitions.front(), destination},
                        {Happening::Deleted, delayed.ticket, 1});
  recorder_.record(record::Undelayed{delayed});
}

void Topology::delete_queue(Queue& queue) {
  for (const auto& group : queue.groups) roster_.cancel_all(*group);
  cancel_delayed(queue);
  exclusive_queues_.erase({queue.owner, queue.id});
  queue.resume_publishers();
  unused_timers_.cancel(queue.id);
  retention_.forget(queue);
  logs_.forget(queue);
  ageing_.forget(queue);
  for (Partition& partition : queue.partitions) {
    partition.watchers.clear_and_dispose([](Watcher* watcher) { watcher->on_cancelled(); });
  }
  std::vector<Id> sources;
  add_sources(queue, sources);
  if (queue.has_doomed()) {
    queue.is_watched = queue.has_tokens = false;
    for (const auto& group : queue.groups) purge(*group);
    recorder_.record(record::QueueRetired{queue.id});
  }
  finish_retiring(queue);
  delete_unbound(std::move(sources));
}

void Topology::disconnect(ClientId client) {
  for (auto owned = exclusive_queues_.lower_bound({client, 0});
       owned != exclusive_queues_.end() && owned->first == client;) {
    Queue& queue = *state_.find_queue(owned->second);
    owned = exclusive_queues_.erase(owned);
    queue.owner = 0;
    if (!queue.spec.outlives_owner) delete_queue(queue);
  }
}

void Topology::remove_consumer(Consumer& consumer) {
  Group& group = *consumer.group;
  Queue& queue = *group.queue;
  const bool is_waiter = consumer.waiter != nullptr;
  roster_.remove(consumer);
  mark_used(queue);
  if (is_waiter) {
    delete_if_spent(queue);
  } else if (queue.spec.auto_delete && queue.consumer_count() == 0 && !stopping_) {
    delete_queue(queue);
  } else if (!group.durable && group.consumer_count == 0) {
    delete_group(group);
  }
}

}  // namespace koine
