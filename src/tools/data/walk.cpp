#include "tools/data/walk.h"

#include <fmt/core.h>

#include "base/text.h"
#include "core/stored_message.h"
#include "tools/data/key_items.h"
#include "tools/data/mender.h"
#include "tools/data/places.h"
#include "tools/data/progress.h"

namespace koine::data {
namespace {

std::optional<DeathReason> doom_of(const Lane& lane, Offset offset) {
  for (std::size_t reason = 0; lane.doomed && reason < death_reason_count; ++reason) {
    if ((*lane.doomed)[reason].contains(offset)) return static_cast<DeathReason>(reason);
  }
  return std::nullopt;
}

item::Content content_of(const StoredMessage& stored) {
  const RawMessage& raw = stored.raw;
  item::Content content{raw.format,
                        std::string(raw.exchange),
                        std::string(raw.routing_key),
                        std::string(raw.head),
                        std::string(raw.body),
                        stored.stored_at,
                        stored.time_to_live,
                        stored.priority};
  if (!stored.trail.empty()) content.trail = decode_trail(stored.trail);
  if (!stored.ordering_key.empty()) content.ordering_key = stored.ordering_key;
  content.chosen_partition = stored.partition;
  return content;
}

class Walk {
 public:
  Walk(PayloadSource& source, Mender& mender, const item::Sink& sink, HostReport& report)
      : source_(source),
        mender_(mender),
        state_(mender.state()),
        sink_(sink),
        report_(report),
        progress_(fmt::format("reading the messages of host '{}'", report.name)) {}

  Result<void> run() {
    KOINE_TRY(sink_(item::Host{report_.name, report_.epoch}));
    for (const auto& [id, queue] : state_.queues()) {
      if (is_given(*queue)) KOINE_TRY(give_queue(*queue));
    }
    KOINE_TRY(give_identities());
    for (const auto& [id, exchange] : state_.exchanges()) {
      if (exchange->spec.durable) KOINE_TRY(sink_(item::Exchange{exchange->name, exchange->spec}));
    }
    for (const auto& [id, exchange] : state_.exchanges()) {
      if (exchange->spec.durable) KOINE_TRY(give_bindings(*exchange));
    }
    for (const auto& [id, queue] : state_.queues()) {
      if (is_given(*queue)) KOINE_TRY(give_messages(*queue));
    }
    KOINE_TRY(give_delayed());
    const Result<std::uint64_t> key_count = give_keys(mender_.state().keys(), sink_);
    KOINE_TRY(key_count);
    report_.keys = *key_count;
    return {};
  }

 private:
  using Step = std::function<Result<void>()>;

  /// Puts off a step that reads `entry`, so that the source can fetch many at once.
  Result<void> plan(const Entry& entry, Step step) {
    constexpr std::size_t step_count_max = 4096;
    steps_.push_back(std::move(step));
    extents_.push_back({entry.position, entry.size});
    extents_size_ += entry.size;
    if (steps_.size() < step_count_max && extents_size_ < 4 * mebibyte) return {};
    return take_steps();
  }

  Result<void> take_steps() {
    extents_size_ = 0;
    KOINE_TRY(source_.expect(std::exchange(extents_, {})));
    for (const Step& step : std::exchange(steps_, {})) KOINE_TRY(step());
    return {};
  }

  static bool is_given(const Queue& queue) {
    return queue.is_kept() && queue.spec.kind != QueueKind::Delay;
  }

  Result<void> give_queue(const Queue& queue) {
    item::Queue given{mender_.name_of(queue), queue.spec};
    given.spec.durable = true;
    given.keeping = queue.keeping;
    given.is_worked = queue.is_worked;
    if (queue.list != ListState{}) given.list = queue.list;
    for (const auto& group : queue.groups) {
      if (!group->durable) continue;
      if (!group->name.empty() && !group->is_keeper()) given.groups.push_back(group->name);
      if (group->expiry) given.group_expiries.push_back({group->name, *group->expiry});
      if (group->is_planned || !group->filters.empty()) {
        given.group_filters.push_back({group->name, sources_of(group->filters), group->is_planned});
      }
      if (group->rules != GroupRules{}) given.group_rules.push_back({group->name, group->rules});
    }
    for (const Partition& partition : queue.partitions) {
      given.next_offsets.push_back(partition.index.end() + mender_.harm_to(partition).unseen);
    }
    for (const auto& [name, value] : queue.notes) given.notes.push_back({name, value});
    return sink_(std::move(given));
  }

  Result<void> give_identities() {
    Result<void> outcome;
    mender_.state().identities().for_each([&](const Identities::Memory& memory) {
      const Queue* queue = state_.find_queue(memory.key[0]);
      if (!outcome || queue == nullptr || !is_given(*queue)) return;
      Buffer identity;
      identity.put(memory.key[1]);
      identity.put(memory.key[2]);
      outcome = sink_(item::Seen{mender_.name_of(*queue), std::string(identity.view()),
                                 memory.until, memory.tag, memory.is_promised});
    });
    return outcome;
  }

  Result<void> give_bindings(const Exchange& source) {
    for (const Binding& binding : source.outgoing) {
      item::Binding given{source.name, {}, {}, binding.key, binding.arguments};
      if (const Queue* queue = state_.find_queue(binding.destination->id)) {
        if (!is_given(*queue) || mender_.is_rescued(*queue)) continue;
        given.to_queue = mender_.name_of(*queue);
      } else {
        if (!state_.find_exchange(binding.destination->id)->spec.durable) continue;
        given.to_exchange = binding.destination->name;
      }
      KOINE_TRY(sink_(std::move(given)));
    }
    return {};
  }

  Result<void> give_messages(const Queue& queue) {
    QueueReport summary{.name = mender_.name_of(queue), .is_rescued = mender_.is_rescued(queue)};
    for (const Partition& partition : queue.partitions) {
      OffsetSet damaged;
      Result<void> outcome;
      partition.index.for_each([&](const IndexPage&) { return static_cast<bool>(outcome); },
                               [&](Offset offset, const Entry& entry) {
                                 if (!outcome) return;
                                 outcome = plan(entry, [&, offset, entry] {
                                   return give_message(partition, offset, entry, summary, damaged);
                                 });
                               });
      KOINE_TRY(outcome);
      KOINE_TRY(take_steps());
      list_lost(partition, damaged, summary);
    }
    report_.queues.push_back(std::move(summary));
    return {};
  }

  Result<void> give_message(const Partition& partition, Offset offset, const Entry& entry,
                            QueueReport& summary, OffsetSet& damaged) {
    const Queue& queue = *partition.queue;
    const std::uint32_t slot = partition.slot;
    std::vector<item::Holder> holders = holders_of(queue, slot, offset);
    if (holders.empty() && queue.spec.kind != QueueKind::Log) return {};
    auto content = read(entry, summary, offset, damaged);
    KOINE_TRY(content);
    if (!*content) return {};
    if (!holders.empty() && offset < mender_.harm_to(partition).suspect_end) ++summary.may_repeat;
    return sink_(
        item::Message{summary.name, slot, offset, std::move(holders), std::move(**content)});
  }

  std::vector<item::Holder> holders_of(const Queue& queue, std::size_t slot, Offset offset) {
    std::vector<item::Holder> holders;
    for (const auto& group : queue.groups) {
      const Lane& lane = group->lanes[slot];
      if (!group->durable || !lane.holds(offset)) continue;
      const auto found = lane.taken.find(offset);
      const Taken taken = found == lane.taken.end() ? Taken{} : found->second;
      // A hole may have taken the record that moved the horizon.
      holders.push_back({group->name, taken.deliveries, taken.failures,
                         offset < lane.horizon || mender_.has_holes(), doom_of(lane, offset),
                         places_.place_of(lane, offset), taken.is_deferred});
      if (taken.due != WallTime()) holders.back().backs_off_until = taken.due;
      if (const Amendment* amendment = lane.amendment_of(offset)) {
        holders.back().amended_headers = decode_amended_headers(amendment->headers);
        holders.back().dead_letter_queue = amendment->dead_letter_queue;
      }
    }
    return holders;
  }

  Result<void> give_delayed() {
    if (state_.delay_queue() == nullptr) return {};
    Partition& partition = state_.delay_queue()->partitions.front();
    QueueReport summary;
    OffsetSet damaged;
    for (const record::Delayed& delayed : state_.delayed()) {
      const Entry* entry = partition.index.find(delayed.ticket);
      if (entry == nullptr) continue;
      item::Delayed given{delayed.due};
      if (const Queue* queue = state_.find_queue(delayed.exchange)) {
        if (!is_given(*queue) || mender_.is_rescued(*queue)) continue;
        given.to_queue = mender_.name_of(*queue);
      } else if (delayed.exchange != 0) {
        // An exchange that has gone routes nowhere.
        const Exchange* exchange = state_.find_exchange(delayed.exchange);
        if (exchange == nullptr || !exchange->spec.durable) continue;
        given.resume_at = exchange->name;
      }
      auto give = [&, given, entry = *entry, ticket = delayed.ticket]() mutable -> Result<void> {
        auto content = read(entry, summary, ticket, damaged);
        KOINE_TRY(content);
        if (!*content) return {};
        if (ticket < mender_.harm_to(partition).suspect_end) ++summary.may_repeat;
        given.content = std::move(**content);
        return sink_(std::move(given));
      };
      KOINE_TRY(plan(*entry, std::move(give)));
    }
    KOINE_TRY(take_steps());
    list_lost(partition, damaged, summary);
    report_.queues.push_back(std::move(summary));
    return {};
  }

  /// Counts the message in `summary`, or else gives nothing and adds it to `damaged`.
  Result<std::optional<item::Content>> read(const Entry& entry, QueueReport& summary, Offset offset,
                                            OffsetSet& damaged) {
    const Result<ByteView> bytes = source_.read({entry.position, entry.size});
    KOINE_TRY(bytes);
    progress_.add(entry.size);
    const auto stored = is_intact(*bytes, entry.position) ? parse_stored(*bytes) : std::nullopt;
    if (stored) {
      ++summary.messages;
      return content_of(*stored);
    }
    // One fault stands for a run, or a lost segment would have one for each of its messages.
    if (!damaged.contains(offset - 1)) {
      report_.faults.push_back(source_.fault_at(
          entry.position,
          fmt::format("damage to {} starts with the message at offset {}",
                      summary.name.empty() ? "the delayed messages"
                                           : "queue '" + printable(summary.name) + "'",
                      offset)));
    }
    if (!damaged.contains(offset)) damaged.insert(Run::of(offset));
    return std::nullopt;
  }

  void list_lost(const Partition& partition, OffsetSet& lost, QueueReport& summary) {
    mender_.harm_to(partition).lost.for_each_run(OffsetSet::everything, [&](Run run) {
      lost.insert(run);
      return true;
    });
    lost.for_each_run(OffsetSet::everything, [&](Run run) {
      summary.lost.push_back({partition.slot, run});
      return true;
    });
  }

  PayloadSource& source_;
  Mender& mender_;
  const State& state_;
  const item::Sink& sink_;
  HostReport& report_;
  Progress progress_;
  PlaceFinder places_;
  /// Each of the steps may read its extent.
  std::vector<Step> steps_;
  std::vector<Extent> extents_;
  std::size_t extents_size_ = 0;
};

}  // namespace

Result<void> walk_host(PayloadSource& source, Mender& mender, const item::Sink& sink,
                       HostReport& report) {
  return Walk(source, mender, sink, report).run();
}

}  // namespace koine::data
