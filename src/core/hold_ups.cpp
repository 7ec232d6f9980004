#include "core/hold_ups.h"

#include <algorithm>

#include "core/searcher.h"

namespace koine {

namespace {

constexpr std::size_t samples_max = 512;
constexpr std::uint64_t sampling_effort_max = 100'000;
/// For each cause in each group.
constexpr std::size_t culprits_max = 3;

Cause cause_of(ConsumerState state) {
  switch (state) {
    case ConsumerState::Full: return Cause::PrefetchFull;
    case ConsumerState::NoCredit: return Cause::NoCredit;
    case ConsumerState::NotReading: return Cause::NotReading;
    case ConsumerState::Resting: return Cause::Resting;
    case ConsumerState::Standby: return Cause::SingleActive;
    case ConsumerState::Ready: return Cause::Flowing;
  }
  KOINE_UNREACHABLE();
}

void blame(const Consumer& consumer, Finding& finding) {
  finding.consumer = &consumer;
  finding.party = consumer.party;
  finding.since = consumer.last_active_at;
}

bool locks_keys(const Group& group) {
  return std::ranges::any_of(group.selections, [](const auto& it) {
    return it->owner != nullptr && it->owner->spec.key_use == KeyUse::Locks;
  });
}

}  // namespace

void blame_holder(const Context& context, const Group& group, const Taken& taken,
                  Finding& finding) {
  const auto holder = std::ranges::find(group.consumers, taken.holder, &Consumer::id);
  const auto party = context.parties.find(taken.client);
  finding.consumer = holder != group.consumers.end() ? &*holder : nullptr;
  finding.party = party != context.parties.end() ? party->second : nullptr;
  finding.since = taken.delivered_at;
  finding.until.reset();
  if (taken.deadline != never)
    finding.until =
        context.now.wall + std::chrono::ceil<Millis>(taken.deadline - context.now.instant);
}

Answer<void> HoldUps::find(Group& group, std::vector<Finding>& findings) {
  survey(group);
  std::size_t examined_count = 0;
  if (group.selective_count > 0 || group.queue->spec.order == PartitionOrder::ByKey) {
    const Answer<std::vector<Sample>> samples = take_samples(group);
    KOINE_TRY(samples);
    for (const Sample& sample : *samples) {
      const auto loaded = context_.loader.find(sample.entry);
      if (!loaded || (examined_count > 0 && effort_ > sampling_effort_max)) continue;
      examine(sample, loaded->message);
      ++examined_count;
    }
  }
  if (examined_count == 0 && !group.selections.empty()) {
    std::vector<const Selection*> all;
    all.reserve(group.selections.size());
    for (const auto& selection : group.selections) all.push_back(selection.get());
    examine_takers(all);
  }
  std::size_t blocked_count = 0;
  for (Finding& finding : found_) {
    if (finding.cause == Cause::KeyBlocked) blocked_count += finding.count;
    if (examined_count == 0 || finding.cause == Cause::Flowing) finding.count = group.ready_count();
    finding.out_of = examined_count;
  }
  are_all_blocked_ = blocked_count > 0 && blocked_count == examined_count;
  blame_consumers();

  std::map<Cause, std::size_t> counts;
  std::ranges::stable_sort(found_, std::greater(), &Finding::count);
  for (Finding& finding : found_) {
    if (++counts[finding.cause] <= culprits_max) findings.push_back(std::move(finding));
  }
  return {};
}

void HoldUps::survey(const Group& group) {
  group_ = &group;
  standings_.clear();
  found_.clear();
  for (const auto* members : {&group.consumers, &group.waiters}) {
    for (const Consumer& consumer : *members) {
      Standing& standing = standings_[consumer.selection];
      const ConsumerState state = state_of(consumer);
      if (state == ConsumerState::Ready) {
        ++standing.ready_count;
      } else if (state != ConsumerState::Standby &&
                 (standing.slowest == nullptr ||
                  consumer.last_active_at < standing.slowest->last_active_at)) {
        standing.slowest = &consumer;
      }
    }
  }
}

Answer<std::vector<HoldUps::Sample>> HoldUps::take_samples(Group& group) {
  std::vector<Sample> samples;
  std::vector<Extent> missing;
  const std::size_t per_lane = std::max<std::size_t>(samples_max / group.lanes.size(), 1);
  for (Lane& lane : group.lanes) {
    const std::size_t count_max = samples.size() + per_lane;
    lane.for_each_ready(true, [&](Run run) {
      for (Offset offset = run.first; offset < run.end; ++offset) {
        if (samples.size() == count_max || sampled_size_ >= sample_size_max) return false;
        const Entry* entry = lane.partition->index.find(offset);
        if (entry == nullptr) return false;
        samples.push_back({&lane, offset, *entry});
        sampled_size_ += entry->size;
        if (!context_.loader.has(*entry)) missing.push_back(entry->extent());
      }
      return true;
    });
  }
  if (missing.empty() || !may_wait_) return samples;
  context_.loader.load(std::move(missing), [] {});
  return Error::Busy;
}

void HoldUps::examine(const Sample& sample, const StoredMessage& message) {
  std::vector<const Selection*> takers;
  for (const auto& selection : group_->selections) {
    ++effort_;
    if (is_willing(*selection, *sample.lane, sample.offset, message) &&
        selection->taste.filter.matches(context_.codecs, message.raw, effort_)) {
      takers.push_back(selection.get());
    }
  }
  if (!message.ordering_key.empty() && examine_key(sample, message.ordering_key, takers)) return;
  if (group_->selections.empty()) return;
  if (takers.empty()) {
    // A group that is not durable passes over what nobody takes.
    tally(group_->durable ? Cause::NoFilterMatches : Cause::Flowing);
  } else {
    examine_takers(takers);
  }
}

bool HoldUps::examine_key(const Sample& sample, std::string_view key,
                          std::span<const Selection* const> takers) {
  const Lane& lane = *sample.lane;
  if (const auto holder = lane.key_order ? lane.key_order->holder_of(key) : std::nullopt) {
    Finding& finding = tally(Cause::KeyBlocked, key);
    const auto taken = lane.taken.find(*holder);
    if (taken == lane.taken.end() || finding.count > 1) return true;
    if (taken->second.leased) {
      blame_holder(context_, *group_, taken->second, finding);
    } else if (lane.backing_off.contains(*holder)) {
      finding.until = taken->second.due;
    }
    return true;
  }

  const KeyHolders& holders = group_->key_holders;
  const Consumer* holder = holders.locker_of(key);
  if (const Consumer* keeper = holders.keeper_of(lane, key);
      holder == nullptr && keeper != nullptr && std::ranges::count(takers, keeper->selection) > 0) {
    holder = keeper;
  }
  if (holder != nullptr && state_of(*holder) == ConsumerState::Ready) {
    tally(Cause::Flowing);
  } else if (holder != nullptr) {
    blame(*holder, tally(Cause::KeyBlocked, key));
  } else if (holders.is_passing(lane, key) || (takers.empty() && locks_keys(*group_))) {
    tally(Cause::KeyBlocked, key).other_count = holders.is_passing(lane, key) ? 1 : 0;
  } else {
    return false;
  }
  return true;
}

void HoldUps::examine_takers(std::span<const Selection* const> takers) {
  const Selection* strict = nullptr;
  for (const Selection* selection : takers) {
    const Standing& standing = standings_[selection];
    const bool is_kept_back =
        strict != nullptr && strict->taste.priority > selection->taste.priority;
    if (standing.ready_count > 0 && !is_kept_back) {
      tally(Cause::Flowing);
      return;
    }
    if (standing.ready_count > 0) {
      Finding& finding = tally(Cause::StrictPriority);
      if (const Consumer* slowest = standings_[strict].slowest) blame(*slowest, finding);
      finding.other_count = standing.ready_count;
      return;
    }
    if (strict == nullptr && selection->strict_members > 0) strict = selection;
  }
  for (const Selection* selection : takers) standings_[selection].is_awaited = true;
}

Finding& HoldUps::tally(Cause cause, std::string_view detail) {
  const auto known = std::ranges::find_if(
      found_, [&](const Finding& it) { return it.cause == cause && it.detail == detail; });
  Finding& finding = known != found_.end()
                         ? *known
                         : found_.emplace_back(Finding{
                               .cause = cause, .group = group_, .detail = std::string(detail)});
  ++finding.count;
  return finding;
}

void HoldUps::blame_consumers() {
  std::map<Cause, std::vector<const Consumer*>> culprits;
  for (const Consumer& consumer : group_->consumers) {
    if (standings_[consumer.selection].is_awaited)
      culprits[cause_of(state_of(consumer))].push_back(&consumer);
  }
  for (auto& [cause, consumers] : culprits) {
    const std::size_t named_count =
        cause == Cause::SingleActive ? 1 : std::min(consumers.size(), culprits_max);
    std::ranges::partial_sort(
        consumers, consumers.begin() + static_cast<std::ptrdiff_t>(named_count), {},
        [](const Consumer* it) { return std::pair(it->last_active_at, it->id); });
    for (std::size_t index = 0; index < named_count; ++index) {
      Finding& finding = found_.emplace_back(Finding{cause, group_, group_->ready_count()});
      blame(cause == Cause::SingleActive ? group_->consumers.front() : *consumers[index], finding);
      if (index + 1 == named_count)
        finding.other_count = consumers.size() - (cause == Cause::SingleActive ? 0 : named_count);
    }
  }
}

}  // namespace koine
