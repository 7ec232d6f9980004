#include "access/host_handle.h"

#include <algorithm>

#include "access/delivery_headers.h"
#include "base/log/log.h"
#include "base/text.h"
#include "core/host.h"

namespace koine {
namespace {

/// What permissions call the exchange that has no name.
constexpr std::string_view default_exchange_name = "amq.default";

QueueInfo info_of(const Queue& queue) {
  QueueInfo info{&queue.spec,          0,           queue.consumer_count(), queue.id, 0,
                 queue.tickets.size(), &queue.notes};
  if (const Group* work = queue.work_group()) {
    info.ready_count = work->ready_count();
    for (const Lane& lane : work->lanes) info.leased_count += lane.leased_count();
  }
  if (queue.spec.kind != QueueKind::Log) return info;
  for (const Partition& partition : queue.partitions) {
    info.ready_count += partition.index.end() - partition.index.first();
  }
  return info;
}

}  // namespace

HostHandle::HostHandle(Host& host, Link& link, std::string user, Rights rights, Sync sync,
                       QueueType default_type)
    : host_(host),
      link_(link),
      party_{host.new_client(),        link.door(), std::string(link.address()),
             std::move(user),          "",          host.now().wall,
             [&link] { link.evict(); }},
      rights_(std::move(rights)),
      sync_(sync),
      default_type_(default_type) {
  host_.context().parties[party_.id] = &party_;
  static constexpr Position past_every_barrier = UINT64_MAX;
  link_.watch(sync_ == Sync::Always ? host_.recorder().durable() : past_every_barrier);
  link_.on_drained([this] { resume_deliveries(); });
}

HostHandle::~HostHandle() {
  KOINE_CHECK(subscriptions_.empty());
  link_.on_drained(nullptr);
  host_.topology().disconnect(party_.id);
  host_.context().parties.erase(party_.id);
}

void HostHandle::set_client_name(std::string_view name) {
  party_.name = shortened(name, name_size_max);
}

const std::string& HostHandle::host_name() const { return host_.name(); }

Message HostHandle::decode(const RawMessage& message) const {
  return host_.codecs().decode(message);
}

Answer<void> HostHandle::check_declare_queue(std::string_view name, const QueueSpec& spec) {
  KOINE_TRY(require_on_queue(Right::Configure, name));
  if (!spec.rules.dead_letter_exchange) return {};
  // Dead-lettering takes from the queue and publishes to the exchange.
  KOINE_TRY(require_on_queue(Right::Read, name));
  return require_on_exchange(Right::Write, *spec.rules.dead_letter_exchange);
}

Answer<void> HostHandle::check_declare_exchange(std::string_view name, const ExchangeSpec& spec) {
  KOINE_TRY(require_on_exchange(Right::Configure, name));
  if (!spec.alternate) return {};
  // An alternate exchange is a binding in all but name.
  KOINE_TRY(require_on_exchange(Right::Read, name));
  return require_on_exchange(Right::Write, *spec.alternate);
}

Message HostHandle::decode(const Delivery& delivery) const {
  Message message = decode(delivery.message);
  if (may_have_delivery_headers(delivery)) delivery_headers(delivery).apply_to(message);
  return message;
}

WallTime HostHandle::wall_time() const { return host_.now().wall; }

Instant HostHandle::instant() const { return host_.now().instant; }

Epoch HostHandle::epoch() const { return host_.recorder().epoch(); }

Answer<QueueInfo> HostHandle::find_queue(std::string_view name) {
  const Answer<QueueInfo> info = peek_queue(name);
  KOINE_TRY(info);
  Queue& queue = *host_.state().find_queue(name);
  host_.topology().mark_used(queue);
  hold_for(queue);
  return info;
}

Answer<QueueInfo> HostHandle::peek_queue(std::string_view name) {
  const Answer<Queue*> queue = open_queue(name);
  KOINE_TRY(queue);
  if (Group* work = (*queue)->work_group()) host_.dispatcher().refresh(*work);
  return info_of(**queue);
}

Answer<QueueInfo> HostHandle::peek_destination(std::string_view name) {
  KOINE_TRY(require_on_queue(Right::Write, name));
  const Queue* queue = host_.state().find_queue(name);
  if (queue == nullptr) return Error::QueueNotFound;
  return info_of(*queue);
}

Answer<void> HostHandle::admit_queue_change(std::string_view name) {
  KOINE_TRY(require_on_queue(Right::Configure, name));
  return host_.recorder().admit_bookkeeping();
}

Answer<void> HostHandle::adopt_queue(std::string_view name) {
  KOINE_TRY(require_on_queue(Right::Configure, name));
  const Answer<Queue*> queue = open_queue(name);
  KOINE_TRY(queue);
  host_.topology().adopt(**queue, party_.id);
  return {};
}

Answer<QueueInfo> HostHandle::create_queue(std::string_view name, const QueueSpec& spec) {
  KOINE_TRY(check_declare_queue(name, spec));
  KOINE_TRY(host_.recorder().admit_bookkeeping());
  const Answer<Queue*> queue = host_.topology().create_queue(name, spec, party_.id);
  KOINE_TRY(queue);
  hold_for(**queue);
  return info_of(**queue);
}

Answer<QueueKind> HostHandle::ensure_queue(std::string_view name, const QueueSpec& spec) {
  if (const Queue* queue = host_.state().find_queue(name)) return queue->spec.kind;
  KOINE_TRY(create_queue(name, spec));
  return spec.kind;
}

Answer<std::uint64_t> HostHandle::delete_queue(std::string_view name, DeleteConditions conditions) {
  KOINE_TRY(require_on_queue(Right::Configure, name));
  const Answer<Queue*> queue = open_queue(name);
  // Whoever deleted it a moment ago may not be durable yet, and this client will rely on it.
  if (!queue && queue.error() == Error::QueueNotFound) hold_for_all();
  KOINE_TRY(queue);
  const QueueInfo info = info_of(**queue);
  if (conditions.if_unused && info.consumer_count > 0) return Error::QueueInUse;
  const Group* work = (*queue)->work_group();
  const bool has_backoffs = work != nullptr && std::ranges::any_of(work->lanes, [](const Lane& it) {
                              return !it.backing_off.empty();
                            });
  if (conditions.if_empty && (info.ready_count > 0 || has_backoffs)) return Error::QueueNotEmpty;
  const bool was_kept = (*queue)->is_kept();
  host_.topology().delete_queue(**queue);
  if (was_kept) hold_for_all();
  return info.ready_count;
}

Answer<std::uint64_t> HostHandle::purge_queue(std::string_view name, PurgeScope scope) {
  KOINE_TRY(require_on_queue(Right::Read, name));
  const Answer<Queue*> queue = open_queue(name);
  KOINE_TRY(queue);
  Group* work = (*queue)->work_group();
  if (work == nullptr) return Error::GroupNotFound;
  host_.dispatcher().refresh(*work);
  const std::uint64_t count = host_.topology().purge(*work) + host_.leases().purge_backoffs(*work);
  if (scope == PurgeScope::Everything) {
    host_.leases().accept_all(*work);
    host_.topology().cancel_delayed(**queue);
  }
  hold_for(**queue);
  return count;
}

Answer<void> HostHandle::set_note(std::string_view queue_name, std::string_view name,
                                  std::optional<std::string_view> value) {
  KOINE_TRY(require_on_queue(Right::Configure, queue_name));
  const Answer<Queue*> queue = open_queue(queue_name);
  KOINE_TRY(queue);
  return write_note(**queue, name, value);
}

Answer<void> HostHandle::write_note(const Queue& queue, std::string_view name,
                                    std::optional<std::string_view> value) {
  if (value) {
    const auto old = queue.notes.find(name);
    const bool grows = old == queue.notes.end() || value->size() > old->second.size();
    if (name.size() + value->size() > note_size_max ||
        (grows && host_.state().remarks_size() + value->size() > remarks_size_max)) {
      return Error::LimitReached;
    }
  }
  // Not admitted: a door may set several at once, and must not be stopped between them.
  host_.recorder().record(record::QueueNoted{queue.id, name, value});
  hold_for(queue);
  return {};
}

Answer<void> HostHandle::set_rules(std::string_view name, const QueueRules& rules) {
  const Queue* target = nullptr;
  if (rules.dead_letter_exchange == "" && rules.dead_letter_key) {
    // Its dead letters can reach that one queue only, as a `send` would.
    KOINE_TRY(check_declare_queue(name, {}));
    KOINE_TRY(require_on_queue(Right::Read, name));
    KOINE_TRY(require_on_queue(Right::Write, *rules.dead_letter_key));
    target = host_.state().find_queue(*rules.dead_letter_key);
  } else {
    KOINE_TRY(check_declare_queue(name, {.rules = rules}));
  }
  const Answer<Queue*> queue = open_queue(name);
  KOINE_TRY(queue);
  // Dead letters that wait for room would be dropped.
  if (!rules.dead_letter_exchange && (*queue)->has_doomed()) return Error::QueueInUse;
  host_.topology().set_rules(**queue, rules);
  if (target != nullptr) host_.context().make_durable(*target);
  hold_for_all();
  return {};
}

Answer<void> HostHandle::check_any_right(std::string_view queue) {
  if (rights_.allow(Right::Write, queue) || rights_.allow(Right::Configure, queue)) return {};
  return check_read(queue);
}

void HostHandle::for_each_queue(
    const std::function<void(std::string_view name, const QueueInfo&)>& visit) {
  for (const auto& [id, queue] : host_.state().queues()) {
    if (queue->list.is_private || host_.state().find_queue(queue->name) != queue.get()) continue;
    const auto allows = [&, &name = queue->name](Right right) {
      return rights_.allow(right, name);
    };
    if (std::ranges::any_of(std::array{Right::Read, Right::Write, Right::Configure}, allows)) {
      visit(queue->name, info_of(*queue));
    }
  }
  hold_for_all();
}

Answer<void> HostHandle::ensure_group(std::string_view queue_name, std::string_view name,
                                      const GroupSpec& spec) {
  KOINE_TRY(require_on_queue(Right::Read, queue_name));
  const Answer<Queue*> queue = open_queue(queue_name);
  KOINE_TRY(queue);
  if (Group* group = (*queue)->find_group(name); group == nullptr) {
    KOINE_TRY(host_.recorder().admit_bookkeeping());
    KOINE_TRY(host_.topology().create_group(**queue, name, spec));
  } else if (spec.durable) {
    host_.group_expiry().set(*group, std::nullopt);
  }
  if (spec.durable) hold_for(**queue);
  return {};
}

Answer<void> HostHandle::filter_group(std::string_view queue, std::string_view name,
                                      const Filter& filter) {
  const Answer<Group*> found = open_group(queue, name);
  KOINE_TRY(found);
  Group& group = **found;
  const std::span<const Filter> filters(&filter, filter.takes_everything() ? 0 : 1);
  if (group.is_planned || std::ranges::equal(group.filters, filters)) return {};
  if (group.consumer_count > 0) return Error::ConsumerConflict;
  host_.topology().filter_group(group, filters, false);
  if (group.durable) hold_for(*group.queue);
  return {};
}

Answer<void> HostHandle::plan_groups(std::string_view name, std::span<const GroupPlan> plan) {
  const Answer<Queue*> queue = open_queue(name);
  KOINE_TRY(queue);
  if (!Topology::follows_plan(**queue, plan)) {
    KOINE_TRY(require_on_queue(Right::Configure, name));
    KOINE_TRY(host_.recorder().admit_bookkeeping());
    KOINE_TRY(host_.topology().plan_groups(**queue, plan));
    for (const GroupPlan& planned : plan)
      host_.group_expiry().set(*(*queue)->find_group(planned.name), std::nullopt);
  }
  hold_for(**queue);
  return {};
}

Answer<void> HostHandle::delete_group(std::string_view queue_name, std::string_view name) {
  KOINE_TRY(require_on_queue(Right::Read, queue_name));
  const Answer<Queue*> queue = open_queue(queue_name);
  KOINE_TRY(queue);
  Group* group = name.empty() ? nullptr : (*queue)->find_group(name);
  if (group == nullptr) return Error::GroupNotFound;
  host_.topology().delete_group(*group);
  hold_for(**queue);
  return {};
}

std::optional<std::string> HostHandle::queue_with_note(std::string_view name) {
  hold_for_all();
  for (const auto& [id, queue] : host_.state().queues()) {
    if (queue->notes.contains(name) && !queue->is_retired &&
        rights_.allow(Right::Read, queue->name))
      return queue->name;
  }
  return std::nullopt;
}

Answer<const ExchangeSpec*> HostHandle::find_exchange(std::string_view name) {
  const Exchange* exchange = host_.state().find_exchange(name);
  if (exchange == nullptr) return Error::ExchangeNotFound;
  if (exchange->spec.durable) hold_for_all();
  return &exchange->spec;
}

Answer<void> HostHandle::create_exchange(std::string_view name, const ExchangeSpec& spec) {
  KOINE_TRY(check_declare_exchange(name, spec));
  KOINE_TRY(host_.recorder().admit_bookkeeping());
  KOINE_TRY(host_.topology().create_exchange(name, spec));
  if (spec.durable) hold_for_all();
  return {};
}

Answer<void> HostHandle::delete_exchange(std::string_view name, DeleteConditions conditions) {
  KOINE_TRY(require_on_exchange(Right::Configure, name));
  Exchange* exchange = host_.state().find_exchange(name);
  if (exchange != nullptr) {
    if (conditions.if_unused && !exchange->outgoing.empty()) return Error::ExchangeInUse;
    host_.topology().delete_exchange(*exchange);
  }
  hold_for_all();
  if (exchange == nullptr) return Error::ExchangeNotFound;
  return {};
}

Answer<HostHandle::BindingEnds> HostHandle::open_ends(const BindingSpec& binding) {
  KOINE_TRY(binding.to_exchange ? require_on_exchange(Right::Write, binding.destination)
                                : require_on_queue(Right::Write, binding.destination));
  KOINE_TRY(require_on_exchange(Right::Read, binding.exchange));
  BindingEnds ends{binding.exchange.empty() ? &host_.topology().default_exchange()
                                            : host_.state().find_exchange(binding.exchange)};
  if (ends.source == nullptr) return Error::ExchangeNotFound;
  if (binding.to_exchange) {
    Exchange* exchange = host_.state().find_exchange(binding.destination);
    if (exchange == nullptr) return Error::ExchangeNotFound;
    ends.destination = exchange;
    ends.is_kept = ends.source->spec.durable && exchange->spec.durable;
  } else {
    const Answer<Queue*> queue = open_queue(binding.destination);
    KOINE_TRY(queue);
    ends.destination = *queue;
    ends.is_kept = ends.source->spec.durable && (*queue)->is_kept();
  }
  return ends;
}

Answer<void> HostHandle::bind(const BindingSpec& binding) {
  const Answer<BindingEnds> ends = open_ends(binding);
  KOINE_TRY(ends);
  KOINE_TRY(host_.recorder().admit_bookkeeping());
  KOINE_TRY(
      host_.topology().bind(*ends->source, *ends->destination, binding.key, binding.arguments));
  if (ends->is_kept) hold_for_all();
  return {};
}

Answer<void> HostHandle::unbind(const BindingSpec& binding) {
  const Answer<BindingEnds> ends = open_ends(binding);
  KOINE_TRY(ends);
  host_.topology().unbind(*ends->source, *ends->destination, binding.key, binding.arguments);
  if (ends->is_kept) hold_for_all();
  return {};
}

void HostHandle::for_each_binding(std::string_view exchange,
                                  const std::function<void(const BindingSpec&)>& visit) const {
  const Exchange* source = host_.state().find_exchange(exchange);
  if (source == nullptr) return;
  for (const Binding& binding : source->outgoing) {
    const Destination& destination = *binding.destination;
    visit({exchange, destination.name, destination.kind == Destination::Kind::Exchange, binding.key,
           binding.arguments});
  }
}

Answer<void> HostHandle::check_publish(std::string_view exchange) {
  KOINE_TRY(require_on_exchange(Right::Write, exchange));
  return host_.publisher().check_exchange(exchange);
}

Answer<PublishReceipt> HostHandle::publish(const RawMessage& message,
                                           const PublishOptions& options) {
  KOINE_TRY(require_on_exchange(Right::Write, message.exchange));
  std::size_t size = message.head.size() + message.body.size();
  for (const std::string& key : options.more_keys) size += varint_size_max + key.size();
  KOINE_TRY(admit(size));
  return publish_admitted(message, options);
}

Answer<PublishReceipt> HostHandle::send(std::string_view name, const RawMessage& message,
                                        const PublishOptions& options) {
  KOINE_TRY(require_on_queue(Right::Write, name));
  Queue* queue = host_.state().find_queue(name);
  if (queue == nullptr) return Error::QueueNotFound;
  KOINE_TRY(admit(message.head.size() + message.body.size()));
  const Answer<PublishReceipt> receipt = host_.publisher().send(*queue, message, options, &party_);
  if (receipt) hold(receipt->barrier);
  return receipt;
}

Answer<bool> HostHandle::cancel_delayed(std::string_view name, Offset ticket) {
  KOINE_TRY(require_on_queue(Right::Write, name));
  const Queue* queue = host_.state().find_queue(name);
  if (queue == nullptr) return Error::QueueNotFound;
  const bool was_there = host_.topology().cancel_delayed(*queue, ticket);
  hold_for_all();
  return was_there;
}

Answer<void> HostHandle::admit(std::size_t size) { return host_.recorder().admit(size); }

Answer<PublishReceipt> HostHandle::publish_admitted(const RawMessage& message,
                                                    const PublishOptions& options) {
  const Answer<PublishReceipt> receipt = host_.publisher().publish(message, options, &party_);
  if (receipt) hold(receipt->barrier);
  return receipt;
}

Answer<std::unique_ptr<Subscription>> HostHandle::subscribe(std::string_view queue,
                                                            const ConsumerSpec& spec, Sink& sink) {
  Answer<Group*> group = open_group(queue, spec.take.group);
  if (!group && group.error() == Error::GroupNotFound && spec.take.group.empty()) {
    Queue& found = *host_.state().find_queue(queue);
    group = found.spec.kind == QueueKind::Log
                ? host_.topology().create_reader(found, spec.log_start)
                : host_.topology().create_subscriber(found);
  }
  KOINE_TRY(group);
  return add_consumer(**group, spec, sink);
}

Answer<std::unique_ptr<Subscription>> HostHandle::subscribe_to_replies(std::string_view queue,
                                                                       Sink& sink) {
  KOINE_TRY(host_.recorder().admit_bookkeeping());
  const Answer<Queue*> created =
      host_.topology().create_queue(queue, {.durable = false, .auto_delete = true}, party_.id);
  KOINE_TRY(created);
  auto subscription = add_consumer(*(*created)->work_group(),
                                   {.take = {.settle_on_delivery = true}, .exclusive = true}, sink);
  if (!subscription) host_.topology().delete_queue(**created);
  return subscription;
}

Answer<std::unique_ptr<Subscription>> HostHandle::add_consumer(Group& group,
                                                               const ConsumerSpec& spec,
                                                               Sink& sink) {
  auto subscription = std::make_unique<Subscription>(*this, sink, spec.take);
  const Answer<Consumer*> consumer = host_.roster().add(group, spec, *subscription);
  if (!consumer && !group.durable && group.consumer_count == 0)
    host_.topology().delete_group(group);
  KOINE_TRY(consumer);
  subscription->consumer_ = *consumer;
  subscriptions_.push_back(*subscription);
  return subscription;
}

Answer<bool> HostHandle::pull(std::string_view queue, const TakeSpec& spec, Sink& sink) {
  const Answer<Group*> group = open_group(queue, spec.group);
  KOINE_TRY(group);
  if (link_.is_congested()) return Error::Busy;
  host_.topology().mark_used(*(*group)->queue);
  Subscription once(*this, sink, spec);
  return host_.dispatcher().pull(**group, spec, once);
}

std::uint64_t HostHandle::new_taker() { return host_.roster().new_taker(); }

Answer<std::unique_ptr<Subscription>> HostHandle::wait(std::string_view queue, Waiter& waiter) {
  const Answer<Group*> group = open_group(queue, "");
  KOINE_TRY(group);
  return add_waiter(**group, waiter);
}

Answer<std::unique_ptr<Subscription>> HostHandle::add_waiter(Group& group, Waiter& waiter) {
  auto subscription = std::make_unique<Subscription>(*this, waiter);
  const Answer<Consumer*> consumer = host_.roster().add_waiter(group, waiter, *subscription);
  KOINE_TRY(consumer);
  subscription->consumer_ = *consumer;
  subscriptions_.push_back(*subscription);
  return subscription;
}

void HostHandle::resume_deliveries() {
  if (!std::exchange(has_paused_, false)) return;
  for (const Subscription& subscription : subscriptions_) {
    if (subscription.consumer_ != nullptr) host_.roster().wake(*subscription.consumer_);
  }
}

Answer<void> HostHandle::settle(const LeaseToken& lease, Settlement settlement) {
  const Answer<Barrier> barrier = host_.leases().settle(lease, settlement);
  // Whatever made a lease stale may not be durable yet, and an answer will rely on it.
  settlement_barrier_ =
      std::max(settlement_barrier_, barrier ? *barrier : host_.recorder().barrier());
  KOINE_TRY(barrier);
  return {};
}

bool HostHandle::is_live(const LeaseToken& lease) const { return host_.leases().is_live(lease); }

Answer<void> HostHandle::renew(const LeaseToken& lease, Duration duration) {
  return host_.leases().renew(lease, duration);
}

Answer<void> HostHandle::amend(const LeaseToken& lease, const Table& headers) {
  return host_.leases().amend(lease, headers);
}

bool HostHandle::lane_belongs_to(std::string_view queue, const LeaseToken& lease) const {
  const Queue* named = host_.state().find_queue(queue);
  const Lane* lane = host_.state().find_lane(lease.lane);
  return named != nullptr && lane != nullptr && lane->group == named->work_group();
}

Answer<void> HostHandle::require_on_queue(Right right, std::string_view name) {
  if (rights_.allow(right, name)) return {};
  return deny(right, "queue", name);
}

Answer<void> HostHandle::require_on_exchange(Right right, std::string_view name) {
  if (name.empty()) name = default_exchange_name;
  if (rights_.allow(right, name)) return {};
  return deny(right, "exchange", name);
}

Error HostHandle::deny(Right right, std::string_view kind, std::string_view name) {
  last_denial_ =
      fmt::format("{} access to {} '{}' in vhost '{}' refused for user '{}'", name_of(right), kind,
                  shortened(name, name_size_max), host_name(), party_.user);
  // One request may name thousands of queues.
  constexpr std::size_t logged_per_second = 10;
  if (instant() >= denials_counted_until_) {
    denials_counted_until_ = instant() + std::chrono::seconds(1);
    denial_count_ = 0;
  }
  if (++denial_count_ <= logged_per_second) log::warning("{}: {}", link_.peer(), last_denial_);
  return Error::AccessDenied;
}

Answer<Queue*> HostHandle::open_queue(std::string_view name) {
  const Answer<Queue*> queue = host_.topology().open_queue(name, party_.id);
  if (queue) host_.context().share(**queue);
  return queue;
}

Answer<Group*> HostHandle::open_group(std::string_view queue_name, std::string_view name) {
  KOINE_TRY(require_on_queue(Right::Read, queue_name));
  const Answer<Queue*> queue = open_queue(queue_name);
  KOINE_TRY(queue);
  Group* group = (*queue)->find_group(name);
  if (group == nullptr) return Error::GroupNotFound;
  return group;
}

void HostHandle::hold(Barrier barrier) {
  if (sync_ == Sync::Interval) return;
  host_.recorder().demand(barrier);
  link_.hold(barrier);
}

void HostHandle::hold_for_all() { hold(host_.recorder().barrier()); }

void HostHandle::hold_for(const Queue& queue) {
  if (queue.is_kept()) hold_for_all();
}

}  // namespace koine
