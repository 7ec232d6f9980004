#include "doors/pulsar/consumer.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/utf8.h"
#include "core/group_notes.h"

namespace koine::pulsar {
namespace {

constexpr std::size_t effort_per_settlement = 64;
/// An election looks at them all.
constexpr std::size_t standbys_max = 256;

/// Clients subscribe to a topic's partitions one at a time, and unsubscribe so too. A subscription
/// that a consumer made therefore notes those that nobody has asked for, with a `1` for each.
class Unclaimed {
 public:
  Unclaimed(LogHandle& log, std::string_view subscription)
      : log_(log),
        name_(group_note_prefix(subscription) + "pulsar/unclaimed"),
        marks_(log.note(name_).value_or("")) {
    marks_.resize(log.spec().partitions, '0');
  }

  [[nodiscard]] bool has(std::uint32_t partition) const { return marks_[partition] == '1'; }
  [[nodiscard]] bool has_all() const { return marks_.find('0') == std::string::npos; }
  void add_all() { std::ranges::fill(marks_, '1'); }
  Answer<void> set(std::uint32_t partition, bool is_unclaimed) {
    marks_[partition] = is_unclaimed ? '1' : '0';
    return log_.set_note(name_, marks_);
  }

 private:
  LogHandle& log_;
  const std::string name_;
  std::string marks_;
};

}  // namespace

std::string_view name_of(SubscriptionType kind) {
  constexpr std::array<std::string_view, 4> names{"Exclusive", "Shared", "Failover", "Key_Shared"};
  return names.at(static_cast<std::size_t>(kind));
}

Handled<> Consumer::enter() {
  if (wish_.kind > SubscriptionType::KeyShared)
    return not_allowed("The subscription type is unknown.");
  if (wish_.subscription.empty() || wish_.subscription == keeper_name ||
      !is_utf8(wish_.subscription) ||
      std::max(wish_.subscription.size(), wish_.name.size()) > name_size_max) {
    return not_allowed(
        "A subscription needs a name of 1 to 255 bytes, and a consumer's may have 255.");
  }
  Handled<LogHandle> log = topic_.open(client_, Right::Read);
  KOINE_TRY(log);
  if (would_disorder(log->spec())) {
    return not_allowed(log->spec().order == PartitionOrder::Priority
                           ? "A queue with priorities needs a Shared or Key_Shared subscription."
                           : "The topic is partitioned now: make the consumer anew.");
  }
  room_ = topic_.enter_room(client_);
  KOINE_TRY(check_company());
  KOINE_TRY(subscribe(*log));
  std::vector<Consumer*>& peers = room_->consumers[wish_.subscription];
  peers.push_back(this);
  state_ = wish_.kind == SubscriptionType::Failover ? State::Standby : State::Active;
  for (Consumer* peer : std::vector(peers)) {
    if (!peer->is_connected()) peer->leave();
  }
  elect();
  return {};
}

Handled<> Consumer::check_company() const {
  const std::vector<Consumer*> peers = connected_peers();
  if (peers.empty()) return {};
  const SubscriptionType kind = peers.front()->wish_.kind;
  if (kind == wish_.kind && kind != SubscriptionType::Exclusive &&
      peers.size() < (shares() ? Room::members_max : standbys_max))
    return {};
  return Refusal{
      ServerError::ConsumerBusy,
      fmt::format("The subscription is {}, and has {} connected.", name_of(kind),
                  peers.size() == 1 ? "a consumer" : fmt::format("{} consumers", peers.size()))};
}

Handled<> Consumer::subscribe(LogHandle& log) {
  HostHandle& handle = *client_.handle;
  const Answer<GroupHandle::Standing> known = group().standing();
  if (known && known->is_durable != wish_.is_durable)
    return not_allowed("A durable and a non-durable subscription cannot share a name.");
  const auto* start_id = std::get_if<MessageId>(&wish_.start);
  const bool is_from_oldest = wish_.is_durable && start_id != nullptr && start_id->ledger < 0;
  Unclaimed unclaimed(log, wish_.subscription);
  if (!known) unclaimed.add_all();
  const bool claims = wish_.is_durable && topic_.partition && unclaimed.has(*topic_.partition);
  // Partitions come one at a time, each with a start of its own.
  const bool needs_placing = wish_.is_durable
                                 ? known && claims && is_from_oldest
                                 : !known || !room_->consumers.contains(wish_.subscription);
  const Handled<std::vector<Place>> places =
      needs_placing ? places_for(client_, topic_, log, wish_.start) : std::vector<Place>();
  KOINE_TRY(places);
  KOINE_TRY(handled(handle.ensure_group(
                        topic_.queue, wish_.subscription,
                        {wish_.is_durable, is_from_oldest ? GroupStart::Oldest : GroupStart::Next}),
                    topic_.queue));
  if (claims) KOINE_TRY(handled(unclaimed.set(topic_.partition.value_or(0), false), topic_.queue));
  // A failure would drop the message from a stream's reader, which only goes forward.
  counts_redeliveries_ = shares() && (wish_.is_durable || log.spec().kind != QueueKind::Log);

  const bool goes_by_key = wish_.kind == SubscriptionType::KeyShared;
  const ConsumerSpec spec{
      .take = {.group = wish_.subscription, .last_resort = wish_.last_resort},
      .credit = {.messages = shares() ? unacknowledged_max : Credit::unlimited},
      .priority = wish_.kind == SubscriptionType::Shared ? -std::max(wish_.priority_level, 0) : 0,
      .key_use = goes_by_key ? KeyUse::Keeps : KeyUse::None,
      .shares_keys = goes_by_key,
      .partition = topic_.partition,
      .name = wish_.name};
  auto subscription = handle.subscribe(topic_.queue, spec, *this);
  KOINE_TRY(handled(subscription, topic_.queue));
  subscription_ = std::move(*subscription);
  return move_to(*places);
}

void Consumer::leave() {
  become(State::Ended);
  if (subscription_) subscription_->release(std::nullopt, Settlement::Release);
  subscription_.reset();
  if (!room_) return;
  if (const auto peers = room_->consumers.find(wish_.subscription);
      peers != room_->consumers.end()) {
    std::erase(peers->second, this);
    if (peers->second.empty()) room_->consumers.erase(peers);
  }
  elect();
  room_.reset();
}

Handled<> Consumer::unsubscribe(bool is_forced) {
  const std::vector<Consumer*> peers = connected_peers();
  if (peers.size() > 1 && !is_forced)
    return Refusal{ServerError::ConsumerBusy, "The subscription has other consumers."};
  for (Consumer* peer : peers) peer->leave();
  // An auto-delete queue has gone with its last consumer.
  Handled<LogHandle> log = topic_.open(client_, Right::Read);
  if (!wish_.is_durable || !log) return {};
  if (const std::optional<std::uint32_t> partition = topic_.partition) {
    Unclaimed unclaimed(*log, wish_.subscription);
    KOINE_TRY(handled(unclaimed.set(*partition, true), topic_.queue));
    if (!unclaimed.has_all()) return move_to({{*partition, log->extent(*partition).end}});
  }
  return handled(client_.handle->delete_group(topic_.queue, wish_.subscription), topic_.queue);
}

void Consumer::resume() {
  if (subscription_) subscription_->wake();
}

void Consumer::acknowledge(std::uint32_t partition, Run run) {
  // Once it has ended, its names may be those of a new subscription, with other messages.
  if (!is_connected() || topic_.partition.value_or(partition) != partition) return;
  if (run.first == 0 && partition == topic_.partition.value_or(0)) {
    // A cumulative one need not look again at what the last covered.
    run.first = std::min(outstanding_.first, run.end);
    outstanding_.first = std::clamp(run.end, outstanding_.first, outstanding_.end);
  }
  client_.effort += effort_per_settlement * std::min(run.size(), unacknowledged_count());
  std::ignore = group().accept(partition, run);
}

void Consumer::redeliver(std::optional<Place> place) {
  if (subscription_)
    subscription_->release(place, counts_redeliveries_ ? Settlement::Fail : Settlement::Release);
}

Handled<> Consumer::seek(const Start& start) {
  Handled<LogHandle> log = topic_.open(client_, Right::Read);
  KOINE_TRY(log);
  KOINE_TRY(handled(log->admit_change(), topic_.queue));
  const Handled<std::vector<Place>> places = places_for(client_, topic_, *log, start);
  KOINE_TRY(places);
  for (Consumer* peer : connected_peers()) peer->become(State::Suspended);
  return move_to(*places);
}

Handled<LastId> Consumer::last_id() {
  Handled<LogHandle> log = topic_.open(client_, Right::Read);
  KOINE_TRY(log);
  const std::uint32_t partition = topic_.partition.value_or(0);
  log->hold();
  const Answer<GroupHandle::Standing> standing = group().standing(partition);
  KOINE_TRY(handled(standing, topic_.queue));
  const auto before = [&](Offset offset) {
    MessageId id = topic_.id_of({partition, offset});
    --id.entry;
    id.partition = topic_.partition ? static_cast<std::int32_t>(partition) : -1;
    return id;
  };
  const std::optional<Offset> last = log->last(partition);
  return LastId{.id = before(last ? *last + 1 : 0), .settled_up_to = before(standing->floor)};
}

bool Consumer::deliver(const Delivery& delivery) {
  if (would_disorder(*delivery.queue)) {
    state_ = State::Ended;
    client_.link.wake();
    return false;
  }
  if (const auto [partition, offset] = delivery.place; partition == topic_.partition.value_or(0)) {
    outstanding_ = {std::min(outstanding_.first, offset), std::max(outstanding_.end, offset + 1)};
  }
  ++room_->delivered_count;
  send(delivery);
  return true;
}

// After a cumulative acknowledgement, clients drop what has a lower id.
bool Consumer::would_disorder(const QueueSpec& queue) const {
  return !shares() && !topic_.partition && queue.partitions > 1 &&
         queue.order != PartitionOrder::TwoToOne;
}

std::vector<Consumer*> Consumer::connected_peers() const {
  std::vector<Consumer*> peers;
  if (!room_) return peers;
  if (const auto all = room_->consumers.find(wish_.subscription); all != room_->consumers.end()) {
    std::ranges::copy_if(all->second, std::back_inserter(peers), &Consumer::is_connected);
  }
  return peers;
}

Handled<> Consumer::move_to(const std::vector<Place>& places) {
  for (const auto [partition, offset] : places) {
    KOINE_TRY(handled(group().rewind(partition, offset), topic_.queue));
    KOINE_TRY(handled(group().accept(partition, {0, offset}), topic_.queue));
  }
  if (wish_.is_durable) client_.handle->hold_for_settlements();
  return {};
}

void Consumer::become(State state) {
  if (std::exchange(state_, state) == state) return;
  client_.link.wake();
  if (state == State::Active) {
    resume();
  } else if (subscription_) {
    subscription_->release(std::nullopt, Settlement::Release);
  }
}

// As in Pulsar: the earliest has a plain topic, and partitions are dealt out in the order of names.
void Consumer::elect() {
  if (wish_.kind != SubscriptionType::Failover) return;
  std::vector<Consumer*> peers = connected_peers();
  if (peers.empty() || peers.front()->wish_.kind != SubscriptionType::Failover) return;
  const auto level_of = [](const Consumer* it) { return it->wish_.priority_level; };
  Consumer* chosen = peers.front();
  if (topic_.partition) {
    std::ranges::stable_sort(peers, {}, [](const Consumer* it) {
      return std::tie(it->wish_.priority_level, it->wish_.name);
    });
    chosen =
        peers[*topic_.partition % std::ranges::count(peers, level_of(peers.front()), level_of)];
  }
  for (Consumer* peer : peers) peer->become(peer == chosen ? State::Active : State::Standby);
}

Backlog backlog_of(Client& client, const Topic& topic, const LogHandle& log,
                   std::string_view subscription) {
  Backlog backlog;
  const Run lanes = topic.lanes(log);
  for (auto lane = static_cast<std::uint32_t>(lanes.first); lane < lanes.end; ++lane) {
    const auto standing = GroupHandle(*client.handle, topic.queue, subscription).standing(lane);
    if (!standing) break;
    backlog.count += standing->ready_count + standing->leased_count;
    backlog.delivered_count += standing->leased_count;
  }
  return backlog;
}

}  // namespace koine::pulsar
