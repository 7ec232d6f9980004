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

std::optional<std::string> HostHandle::queue_with_note(std::string_view name) {
  hold_for_all();
  for (const auto& [id, queue] : host_.state().queues()) {
    if (queue->notes.contains(name) && !queue->is_retired &&
        rights_.allow(Right::Read, queue->name))
      return queue->name;
  }
  return std::nullopt;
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
