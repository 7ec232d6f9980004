#include "admin/api/views.h"

#include <algorithm>
#include <cmath>

#include "base/percent.h"
#include "base/text.h"
#include "core/finding.h"

namespace koine::admin::api {

namespace {

constexpr Millis stall_time = std::chrono::seconds(10);

bool is_stalled(const Group& group, WallTime now) {
  if (group.ready_count() == 0 || !is_for_clients(group)) return false;
  if (group.name.empty() && main_group_of(*group.queue) == nullptr) return false;
  if (group.selections.empty() && !is_visited(group, now)) return true;
  const bool takes_any =
      group.selective_count == 0 && group.queue->spec.order != PartitionOrder::ByKey;
  if (takes_any && (group.selections.empty() || group.has_ready_consumer())) return false;
  return now > group.last_moved_at + stall_time;
}

const char* status_of(const Queue& queue, const Depth& depth, const Now& now) {
  if (std::ranges::any_of(queue.groups,
                          [&now](const auto& it) { return is_stalled(*it, now.wall); }))
    return "stalled";
  if (depth.ready + depth.in_flight > 0 || queue.meter.rates(now.instant).delivered > 0)
    return "flowing";
  return depth.total() + queue.tickets.size() > 0 || queue.has_doomed() ? "waiting" : "empty";
}

const char* kind_of(const Queue& queue) {
  if (queue.spec.kind == QueueKind::Log) return "stream";
  if (queue.spec.kind == QueueKind::Topic || queue.awaits_workers()) return "topic";
  return queue.list.is_private ? "list" : "queue";
}

const char* name_of(ConsumerState state) {
  switch (state) {
    case ConsumerState::Ready: return "ready";
    case ConsumerState::Full: return "full";
    case ConsumerState::NoCredit: return "no_credit";
    case ConsumerState::NotReading: return "not_reading";
    case ConsumerState::Resting: return "resting";
    case ConsumerState::Standby: return "standby";
  }
  KOINE_UNREACHABLE();
}

}  // namespace

Json view_of(const Depth& depth) {
  return {{"ready", depth.ready},
          {"in_flight", depth.in_flight},
          {"backing_off", depth.backing_off},
          {"deferred", depth.deferred},
          {"consumers", depth.consumers}};
}

Json view_of(const Meter& meter, Instant now) {
  Json view;
  for (const auto& [name, field] : tally_fields) view["counts"][name] = meter.tally().*field;
  const Rates rates = meter.rates(now);
  const auto rounded = [](double rate) { return std::round(rate * 100) / 100; };
  view["rates"] = {{"published", rounded(rates.published)},
                   {"delivered", rounded(rates.delivered)},
                   {"settled", rounded(rates.settled)}};
  return view;
}

Json view_of(const Party* party) {
  if (party == nullptr) return nullptr;
  return {{"door", party->door},
          {"address", party->address},
          {"user", party->user},
          {"name", party->name}};
}

Json view_of(const Consumer* consumer) {
  if (consumer == nullptr) return nullptr;
  const ConsumerSpec& spec = consumer->spec;
  return {
      {"name", spec.name},
      {"client", view_of(consumer->party)},
      {"state", name_of(state_of(*consumer))},
      {"priority", spec.priority},
      {"prefetch", spec.credit.messages == Credit::unlimited ? Json() : Json(spec.credit.messages)},
      {"unsettled", consumer->unsettled_messages},
      {"filter", null_if_empty(spec.filter.source().text)},
      {"delivered", consumer->delivered_count},
      {"since", json_of(consumer->since)}};
}

Json view_of(const Queue& queue, const Now& now, bool takes_dead_letters) {
  const Depth depth = depth_of(queue);
  Json view{{"name", queue.name},
            {"url_name", percent_encoded(queue.name)},
            {"kind", kind_of(queue)},
            {"durable", queue.is_kept()},
            {"status", status_of(queue, depth, now)},
            {"partitions", queue.partitions.size()},
            {"group_count", std::ranges::count_if(
                                queue.groups, [](const auto& it) { return is_for_clients(*it); })},
            {"delayed", queue.tickets.size()},
            {"takes_dead_letters", takes_dead_letters},
            {"policy", null_if_empty(queue.handling().policy)}};
  view.update(view_of(depth));
  view.update(view_of(queue.meter, now.instant));
  return view;
}

std::string ref_of(Place place) {
  if (place.partition == Place::delayed) return fmt::format("d{}", place.offset);
  return place.partition == 0 ? std::to_string(place.offset)
                              : fmt::format("{}:{}", place.partition, place.offset);
}

Handled<Place> parse_ref(std::string_view ref) {
  const bool is_delayed = ref.starts_with('d');
  const std::size_t colon = is_delayed ? 0 : ref.find(':');
  const auto offset = parse_integer<std::int64_t>(ref.substr(colon + 1));
  const auto partition =
      is_delayed || colon == std::string_view::npos
          ? 0U
          : parse_integer<std::uint32_t>(ref.substr(0, colon)).value_or(UINT32_MAX);
  if (!offset || *offset < 0 || partition >= partitions_max) {
    return bad_request("{} is not a message's ref, which looks like 17, 2:17 or d17.",
                       in_quotes(ref));
  }
  return Place{is_delayed ? Place::delayed : partition, static_cast<Offset>(*offset)};
}

}  // namespace koine::admin::api
