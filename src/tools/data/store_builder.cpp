#include "tools/data/store_builder.h"

#include <fmt/core.h>

#include "base/ambient.h"
#include "base/text.h"
#include "core/checkpoint.h"
#include "core/record_codec.h"
#include "tools/data/key_items.h"
#include "tools/data/places.h"

namespace koine::data {
namespace {

using namespace std::chrono_literals;

/// How often a log's arrival times are marked, as the broker does.
constexpr Offset mark_messages = 1024;
constexpr Millis mark_time = 60s;

Failure about(std::string_view kind, std::string_view name, std::string_view what) {
  return {fmt::format("{} '{}' {}", kind, printable(name), what)};
}

bool are_same(const record::Record& left, const record::Record& right) {
  Buffer left_bytes;
  Buffer right_bytes;
  record::write(left_bytes, left);
  record::write(right_bytes, right);
  return left_bytes.view() == right_bytes.view();
}

void mark_arrival(Partition& log, Offset offset, WallTime time) {
  std::vector<TimeMark>& marks = log.marks;
  const Millis time_max = std::min(mark_time, log.queue->rules.max_age.value_or(mark_time));
  if (marks.empty()) {
    marks.push_back({offset, time});
  } else if (offset >= marks.back().offset + mark_messages ||
             time >= marks.back().time + time_max) {
    marks.push_back({offset, std::max(time, marks.back().time)});
  }
}

/// The last mark covers the message that has just been added, as `Ageing` expects.
void mark_age(Partition& partition, WallTime time) {
  std::vector<TimeMark>& marks = partition.marks;
  const Offset end = partition.index.end();
  const TimeMark last = marks.empty() ? TimeMark{} : marks.back();
  const TimeMark before = marks.size() < 2 ? TimeMark{} : marks[marks.size() - 2];
  if (marks.size() >= 2 && end < before.offset + mark_messages && time < before.time + mark_time) {
    marks.pop_back();
  }
  marks.push_back({end, std::max(time, last.time)});
}

class Builder final : public StoreBuilder {
 public:
  explicit Builder(std::unique_ptr<PayloadLog> log)
      : state_(log->segment_size()), log_(std::move(log)) {}

  Result<void> add(const item::Item& item) override {
    return std::visit([this](const auto& held) { return this->take(held); }, item);
  }

  void close_offsets() override {
    arrange_lanes();
    for (const auto& [id, offset] : next_offsets_) {
      MessageIndex& index = state_.find_partition(id)->index;
      index.restore_end(std::max(index.end(), offset));
    }
  }

  Result<void> finish() override {
    close_offsets();
    return log_->seal(epoch_, take_checkpoint(state_));
  }

 private:
  // These frame a host's items, and are not among them.
  Result<void> take(const item::Start&) { return {}; }
  Result<void> take(const item::End&) { return {}; }

  Result<void> take(const item::Host& given) {
    epoch_ = std::max(epoch_, given.epoch);
    return {};
  }

  Result<void> take(const item::Queue& given) {
    arrange_lanes();
    const bool is_new = state_.find_list(given.name) == nullptr;
    if (is_new) {
      const Id id = state_.next_id();
      if (!try_apply(record::QueueCreated{id, given.name, given.spec})) {
        return about("queue", given.name, "cannot be made");
      }
      if (given.spec.kind == QueueKind::Work) add_group(id, "");
    }
    const Queue& queue = *state_.find_list(given.name);
    // What the arguments mean is in the other fields, however they were spelt.
    QueueSpec compared = given.spec;
    compared.arguments = queue.spec.arguments;
    compared.implicit = queue.spec.implicit;
    if (!are_same(record::QueueCreated{.spec = queue.spec},
                  record::QueueCreated{.spec = compared})) {
      return about("queue", given.name, "exists already, with other settings");
    }
    merge_list_state(queue, given.list.value_or(ListState{}), is_new);
    for (const std::string& group : given.groups) {
      if (queue.find_group(group) == nullptr) add_group(queue.id, group);
    }
    for (const auto& [name, filters, is_planned] : given.group_filters) {
      const Group* group = queue.find_group(name);
      if (group == nullptr) return about("group", name, "does not exist");
      if (!try_apply(record::GroupFiltered{group->id, filters, is_planned})) {
        return about("group", name, "has a filter that is not valid");
      }
    }
    for (std::size_t slot = 0; slot < given.next_offsets.size(); ++slot) {
      Offset& next = next_offsets_[queue.partitions.at(slot).id];
      next = std::max(next, given.next_offsets[slot]);
    }
    for (const auto& [name, value] : given.notes) {
      if (!queue.notes.contains(name)) apply(record::QueueNoted{queue.id, name, value});
    }
    KOINE_TRY(add_ageing(queue, given));
    return add_group_rules(queue, given.group_rules);
  }

  Result<void> add_ageing(const Queue& queue, const item::Queue& given) {
    if (given.is_worked) apply(record::WorkBegun{queue.id});
    if (given.keeping && !queue.keeping) {
      if (!try_apply(record::KeepingChanged{queue.id, *given.keeping})) {
        return about("queue", given.name, R"(cannot have "keeping")");
      }
      apply(record::GroupCreated{
          state_.next_id(), queue.id, keeper_name, {.start = GroupStart::Oldest}});
    }
    for (const auto& [name, expiry] : given.group_expiries) {
      const Group* group = name.empty() ? nullptr : queue.find_group(name);
      if (group == nullptr) return about("group", name, "does not exist");
      apply(record::GroupExpirySet{group->id, expiry});
    }
    return {};
  }

  Result<void> add_group_rules(const Queue& queue, const std::vector<item::GroupRule>& given) {
    for (const auto& [name, rules] : given) {
      const Group* group = queue.find_group(name);
      if (group == nullptr) return about("group", name, "does not exist");
      if (!try_apply(record::GroupRulesChanged{group->id, rules})) {
        return about("group", name, "has rules that are not valid");
      }
    }
    return {};
  }

  Result<void> take(const item::Seen& given) {
    const Queue* queue = state_.find_queue(given.queue);
    if (queue == nullptr) return about("queue", given.queue, "does not exist");
    if (given.until <= now_) return {};
    decltype(koine::Identity::key) identity{};
    given.identity.copy(identity.data(), identity.size());
    apply(record::Remembered{
        {Identities::key_of(queue->id, identity), given.until, given.tag, given.is_promised}});
    return {};
  }

  Result<void> take(const item::Exchange& given) {
    if (const Exchange* exchange = state_.find_exchange(given.name)) {
      if (are_same(record::ExchangeCreated{.spec = exchange->spec},
                   record::ExchangeCreated{.spec = given.spec})) {
        return {};
      }
      return about("exchange", given.name, "exists already, with other settings");
    }
    if (try_apply(record::ExchangeCreated{state_.next_id(), given.name, given.spec})) return {};
    return about("exchange", given.name, "cannot be made");
  }

  Result<void> take(const item::Binding& given) {
    const Exchange* source = state_.find_exchange(given.exchange);
    if (source == nullptr) return about("exchange", given.exchange, "does not exist");
    Destination* destination = nullptr;
    if (given.to_queue) {
      destination = state_.find_queue(*given.to_queue);
      if (destination == nullptr) return about("queue", *given.to_queue, "does not exist");
      share(*state_.find_queue(*given.to_queue));
    } else {
      destination = state_.find_exchange(given.to_exchange.value());
      if (destination == nullptr) return about("exchange", *given.to_exchange, "does not exist");
    }
    const auto same = destination->find_binding(source->id, given.key, given.arguments);
    if (same != destination->bindings.end() ||
        try_apply(record::Bound{source->id, destination->id, given.key, given.arguments})) {
      return {};
    }
    return about("exchange", given.exchange, "cannot have a binding with this key and arguments");
  }

  Result<void> take(const item::Message& given) {
    Queue* queue = state_.find_list(given.queue);
    if (queue == nullptr) return about("queue", given.queue, "does not exist");
    if (given.partition >= queue->partitions.size()) {
      return about("queue", given.queue, fmt::format("has no partition {}", given.partition));
    }
    const bool is_log = queue->spec.kind == QueueKind::Log;
    if (!is_log && (given.held_by ? given.held_by->empty() : queue->groups.empty())) {
      return Failure{"no group holds the message"};
    }
    const Result<Entry> entry = store(given.content);
    KOINE_TRY(entry);
    Partition& partition = queue->partitions[given.partition];
    const Offset offset = std::max(given.offset, partition.index.end());
    partition.index.append(offset, *entry);
    const WallTime arrival = given.content.stored_at.value_or(now_);
    if (is_log) mark_arrival(partition, offset, arrival);
    if (queue->keeping) mark_age(partition, arrival);
    if (!given.held_by) {
      for (const auto& group : queue->groups) hold(group->lanes[given.partition], offset, {});
      return {};
    }
    for (const item::Holder& holder : *given.held_by) {
      Group* group = queue->find_any_group(holder.group);
      if (group == nullptr) return about("group", holder.group, "does not exist");
      Lane& lane = group->lanes[given.partition];
      if (lane.holds(offset)) return about("group", holder.group, "is named twice");
      hold(lane, offset, holder);
      if (holder.place) KOINE_TRY(place(lane, offset, *holder.place));
    }
    return {};
  }

  Result<void> take(const item::Delayed& given) {
    const Destination* next = nullptr;
    if (given.resume_at) {
      next = state_.find_exchange(*given.resume_at);
      if (next == nullptr) return about("exchange", *given.resume_at, "does not exist");
    } else if (given.to_queue) {
      next = state_.find_queue(*given.to_queue);
      if (next == nullptr) return about("queue", *given.to_queue, "does not exist");
      share(*state_.find_queue(*given.to_queue));
    }
    if (state_.delay_queue() == nullptr) {
      apply(record::QueueCreated{state_.next_id(), "", {.kind = QueueKind::Delay}});
    }
    const Result<Entry> entry = store(given.content);
    KOINE_TRY(entry);
    MessageIndex& index = state_.delay_queue()->partitions.front().index;
    const Offset ticket = index.end();
    index.append(ticket, *entry);
    apply(record::Delayed{given.due, ticket, next != nullptr ? next->id : 0});
    return {};
  }

  Result<void> take(const item::Key& given) {
    for (const keys::Change& change : changes_for(given, state_.keys())) {
      if (try_apply(change)) continue;
      return about("key", given.name, "exists already, with another type or a later entry");
    }
    return {};
  }

  /// What a queue has keeps its order, and stays shared if it was.
  void merge_list_state(const Queue& queue, ListState given, bool is_new) {
    given.is_private &= is_new || queue.list.is_private;
    if (queue.list.oldest_end) given.oldest_end = queue.list.oldest_end;
    if (!given.expiry) given.expiry = queue.list.expiry;
    apply(record::ListChanged{queue.id, given});
  }

  void share(const Queue& queue) { merge_list_state(queue, {}, false); }

  Result<void> place(const Lane& lane, Offset offset, std::uint64_t rank) {
    if (lane.group != lane.group->queue->work_group() || !lane.fresh.contains(offset)) {
      return Failure{R"("place" is only for a message that the work group has never been given)"};
    }
    placers_[lane.id].add(offset, rank);
    return {};
  }

  /// Places count only among the messages since the last line of any queue.
  void arrange_lanes() {
    for (auto& [id, placer] : placers_) apply(placer.arrange(*state_.find_lane(id)));
    placers_.clear();
  }

  bool try_apply(const record::Record& record) { return state_.apply(record); }
  void apply(const record::Record& record) { KOINE_CHECK(try_apply(record)); }

  void add_group(Id queue, std::string_view name) {
    apply(record::GroupCreated{state_.next_id(), queue, name});
  }

  void hold(Lane& lane, Offset offset, const item::Holder& holder) {
    if (holder.redelivered) lane.horizon = offset + 1;
    if (holder.doomed) {
      apply(record::Doomed{lane.id, offset, 1, *holder.doomed});
    } else if (holder.deliveries > 0 || holder.failures > 0 || holder.is_deferred) {
      apply(record::TakenRestored{lane.id, offset, holder.deliveries, holder.failures});
      if (holder.is_deferred) apply(record::Deferred{lane.id, offset});
      if (holder.backs_off_until)
        apply(record::BackedOff{lane.id, offset, *holder.backs_off_until});
    } else {
      lane.append(offset);
    }
    if (holder.amended_headers.empty() && holder.dead_letter_queue.empty()) return;
    apply(record::Amended{lane.id, offset, encode_amended_headers(holder.amended_headers),
                          holder.dead_letter_queue});
  }

  Result<Entry> store(const item::Content& content) {
    const std::string trail = content.trail ? encode_trail(*content.trail) : std::string();
    const std::string ordering_key = content.ordering_key.value_or("");
    return log_->add(
        {.raw = {content.format, content.exchange, content.routing_key, content.head, content.body},
         .stored_at = content.stored_at.value_or(now_),
         .time_to_live = content.time_to_live,
         .priority = content.priority,
         .trail = trail,
         .ordering_key = ordering_key,
         .partition = content.chosen_partition});
  }

  State state_;
  std::unique_ptr<PayloadLog> log_;
  Epoch epoch_ = 0;
  /// By partition. They count only at the end, as the messages below them are still to come.
  std::map<Id, Offset> next_offsets_;
  /// By lane.
  std::map<Id, Placer> placers_;
  const WallTime now_ = wall_now();
};

}  // namespace

std::unique_ptr<StoreBuilder> StoreBuilder::create(std::unique_ptr<PayloadLog> log) {
  return std::make_unique<Builder>(std::move(log));
}

}  // namespace koine::data
