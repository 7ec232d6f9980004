#include "core/diagnosis.h"

#include <algorithm>

#include "core/hold_ups.h"
#include "core/scan.h"

namespace koine {

namespace {

constexpr std::size_t groups_diagnosed_max = 50;
constexpr std::size_t leases_diagnosed_max = 20'000;
constexpr std::size_t delayed_diagnosed_max = 2048;

void find_limits(const Context& context, const Queue& queue, std::vector<Finding>& findings) {
  if (context.recorder.is_disk_full()) findings.push_back({Cause::DiskFull});
  const QueueRules& rules = queue.rules;
  const Group* work = queue.awaits_workers() ? nullptr : queue.work_group();
  const std::uint64_t ready = work != nullptr ? work->ready_count() : 0;
  const auto add = [&](Cause cause, const char* rule, std::uint64_t limit) {
    findings.push_back({.cause = cause, .count = ready, .detail = rule, .out_of = limit});
  };
  const Cause overflow = rules.overflow.value_or(Overflow::DropOldest) == Overflow::DropOldest
                             ? Cause::Dropping
                             : Cause::PublishersBlocked;
  // It is full if one more message of the usual size would not fit.
  const std::uint64_t bytes = work != nullptr ? work->ready_bytes.value_or(0) : 0;
  const std::uint64_t usual_size = ready > 0 ? bytes / ready : 0;
  if (work != nullptr && rules.max_messages && ready >= *rules.max_messages) {
    add(overflow, "max-length", *rules.max_messages);
  } else if (rules.max_bytes && bytes + usual_size > *rules.max_bytes) {
    add(overflow, "max-length-bytes", *rules.max_bytes);
  }
  if (rules.pause_above_bytes && (bytes > *rules.pause_above_bytes || !queue.paused.empty())) {
    add(Cause::PublishersBlocked, "capacity", *rules.pause_above_bytes);
  }
  if (queue.quota && queue.quota->excess_with(queue.quota->usual_size()) != Quota::Excess::None) {
    add(Cause::PublishersBlocked, "quota", 0);
  }
  if (!queue.last_violation.empty() &&
      context.now.wall < queue.last_violation_at + std::chrono::minutes(10)) {
    findings.push_back({.cause = Cause::InvalidMessages,
                        .count = queue.meter.tally().invalid,
                        .detail = queue.last_violation});
  }
}

/// Those that are leased, backing off, deferred or doomed.
void find_taken(const Context& context, const Group& group, std::vector<Finding>& findings) {
  Finding doomed{Cause::DeadLettersBlocked, &group};
  Finding leased{Cause::Unsettled, &group};
  Finding backing_off{Cause::BackingOff, &group};
  Finding deferred{Cause::Deferred, &group};
  for (const Lane& lane : context.agenda.refused) {
    if (lane.group != &group) continue;
    for (const OffsetSet& offsets : *lane.doomed) doomed.count += offsets.size();
  }
  std::size_t looks = 0;
  for (const Lane& lane : group.lanes) {
    leased.count += lane.leased_count() - lane.backing_off.size();
    backing_off.count += lane.backing_off.size();
    deferred.count += lane.deferred.size();
    for (auto next = lane.taken.begin();
         next != lane.taken.end() && ++looks <= leases_diagnosed_max; ++next) {
      const auto& [offset, taken] = *next;
      if (lane.backing_off.contains(offset) &&
          taken.due < backing_off.until.value_or(WallTime::max())) {
        backing_off.until = taken.due;
        backing_off.out_of = taken.failures;
      }
      if (taken.leased && taken.delivered_at < leased.since.value_or(WallTime::max()))
        blame_holder(context, group, taken, leased);
    }
  }
  // A consumer that is full has been named already.
  const bool is_named = leased.consumer != nullptr &&
                        std::ranges::count(findings, leased.consumer, &Finding::consumer) > 0;
  if (is_named) leased.count = 0;
  for (const Finding& finding : {doomed, leased, backing_off, deferred}) {
    if (finding.count > 0) findings.push_back(finding);
  }
}

Finding find_absence(const Context& context, const Group& group) {
  const LastVisit& visit = group.last_visit;
  Finding finding{group.name.empty() ? Cause::NoConsumer : Cause::IdleGroup, &group,
                  group.ready_count()};
  if (visit.time == WallTime()) return finding;
  finding.since = visit.time;
  finding.detail = visit.door;
  if (const auto party = context.parties.find(visit.client); party != context.parties.end())
    finding.party = party->second;
  if (is_visited(group, context.now.wall)) finding.cause = Cause::Pulled;
  return finding;
}

Answer<void> find_delayed(const Context& context, Publisher& publisher, Queue& queue, bool may_wait,
                          std::vector<Finding>& findings) {
  ScanSpec spec;
  spec.states.set(static_cast<std::size_t>(MessageState::Delayed));
  Scan scan(spec, {Place::delayed});
  Finding finding{.cause = Cause::Delayed, .count = queue.tickets.size()};
  Sight sight;
  std::size_t size = 0;
  Scan::Step step = Scan::Step::Passed;
  for (std::size_t count = 0;
       count < delayed_diagnosed_max && size < sample_size_max && step <= Scan::Step::Passed;
       ++count) {
    step = scan.next(context, publisher, queue, sight);
    size += sight.stored.size();
    if (step != Scan::Step::Found) continue;
    if (!finding.until) finding.until = sight.delayed->due;
    if (sight.delayed->exchange != queue.id) ++finding.count;
  }
  if (step == Scan::Step::Loading && may_wait) return Error::Busy;
  if (!finding.until && !queue.tickets.empty()) finding.until = queue.tickets.begin()->second;
  if (step != Scan::Step::End && finding.count > queue.tickets.size())
    finding.out_of = finding.count;
  if (finding.count > 0) findings.push_back(finding);
  return {};
}

}  // namespace

Answer<std::vector<Finding>> diagnose(const Context& context, Publisher& publisher, Queue& queue,
                                      bool may_wait) {
  std::vector<Finding> findings;
  find_limits(context, queue, findings);
  HoldUps hold_ups(context, may_wait);
  std::size_t count = 0;
  for (const auto& group : queue.groups) {
    if (!is_for_clients(*group)) continue;
    const std::size_t before = findings.size();
    if (group->ready_count() > 0) {
      KOINE_TRY(hold_ups.find(*group, findings));
      // Where their keys hold all the messages back, it would not help to ask more often.
      const bool is_explained = hold_ups.are_all_blocked() && is_visited(*group, context.now.wall);
      if (group->selections.empty() && !is_explained)
        findings.push_back(find_absence(context, *group));
    }
    find_taken(context, *group, findings);
    if (findings.size() > before && ++count == groups_diagnosed_max) break;
  }
  KOINE_TRY(find_delayed(context, publisher, queue, may_wait, findings));
  if (queue.spec.kind == QueueKind::Topic && queue.groups.empty())
    findings.push_back({Cause::NoSubscription});
  if (findings.empty()) {
    findings.push_back({Cause::Empty});
    if (queue.last_arrival_at != WallTime()) findings.back().since = queue.last_arrival_at;
  }
  return findings;
}

}  // namespace koine
