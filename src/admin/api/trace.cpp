#include "admin/api/routes.h"
#include "admin/api/views.h"
#include "admin/api/words.h"
#include "base/text.h"
#include "core/state.h"

namespace koine::admin::api {

namespace {

struct Telling {
  const char* kind = nullptr;
  std::string text;
};

std::string_view because_of(std::uint64_t reason) {
  switch (static_cast<DeathReason>(reason)) {
    case DeathReason::Rejected: return "a consumer rejected it";
    case DeathReason::Expired: return "it expired";
    case DeathReason::Overflowed: return "the queue was full";
    case DeathReason::DeliveryLimit: return "it ran out of attempts";
    case DeathReason::Invalid: return "it does not fit the queue's schema";
  }
  KOINE_UNREACHABLE();
}

/// Nothing for what only links two other events.
std::optional<Telling> tell(const Story::Event& event) {
  const std::optional<Story::Actor>& actor = event.actor;
  const std::string who =
      actor ? spoken({actor->door, actor->address, actor->user, actor->name, actor->consumer})
            : "a client";
  const std::string by = actor ? " by " + who : "";
  const std::string queue = in_quotes(event.queue);
  const std::string place = event.group.value_or("").empty()
                                ? queue
                                : fmt::format("group {} of {}", in_quotes(*event.group), queue);
  const Millis time(event.value);
  const auto as = [](const char* kind, std::string text) {
    return Telling{kind, std::move(text) + "."};
  };
  switch (event.happening) {
    case Happening::Published: return as("published", fmt::format("Published to {}{}", queue, by));
    case Happening::Delayed:
      if (event.value == 0) break;
      return as("delayed", fmt::format("Sent to {}{}, to arrive in {}", queue, by, spoken(time)));
    case Happening::Arrived: return as("arrived", "Arrived in " + queue);
    case Happening::Duplicate:
      return as("duplicate",
                fmt::format("Sent to {} again{}, and dropped as a duplicate", queue, by));
    case Happening::Refused:
      return as(
          "refused",
          fmt::format("Sent to {}{}, and refused because {}", queue, by,
                      because_of(static_cast<std::uint64_t>(
                          event.value != 0 ? DeathReason::Invalid : DeathReason::Overflowed))));
    case Happening::Delivered:
      return as("delivered",
                fmt::format("Delivered from {} to {}{}", place, who,
                            event.value > 1 ? fmt::format(", as delivery {}", event.value) : ""));
    case Happening::Taken:
      return as("settled",
                fmt::format("Taken from {} by {}, with no acknowledgement to follow", place, who));
    case Happening::Fetched: return as("fetched", fmt::format("Fetched from {}{}", queue, by));
    case Happening::Released:
      return as("released",
                fmt::format("Released to {}{}, without counting against it", place, by));
    case Happening::Failed:
      return as(
          "failed",
          fmt::format("Attempt {} failed: {} gave it back, went away or let its lease run out",
                      event.value, actor ? who : "its client"));
    case Happening::BackingOff: return as("backing_off", "Backing off for " + spoken(time));
    case Happening::Deferred: return as("deferred", fmt::format("Deferred in {}{}", place, by));
    case Happening::Settled: return as("settled", fmt::format("Settled in {}{}", place, by));
    case Happening::DeadLettered:
      return as("dead_lettered",
                fmt::format("Dead-lettered from {}, because {}", place, because_of(event.value)));
    case Happening::Dropped:
      return as("dropped",
                fmt::format("Dropped from {}, because {} and no queue takes its dead letters",
                            place, because_of(event.value)));
    case Happening::Aged:
      return as("dropped",
                fmt::format("Dropped from {}, because it passed the queue's retention", place));
    case Happening::Purged: return as("purged", "Purged from " + place);
    case Happening::Deleted:
      return as("deleted", event.place && event.place->partition == Place::delayed
                               ? "Cancelled before it was due"
                               : fmt::format("Deleted from {}{}", place, by));
    case Happening::Redriven: return as("redriven", "Redriven from " + place);
    case Happening::FellDue:
    case Happening::PlaceLabel:
    case Happening::ActorLabel: break;
  }
  return std::nullopt;
}

Handled<Story> begin_story(const Call& call, const Visit& visit) {
  const std::string id = call.text("id").value_or("");
  const std::optional<std::string> name = call.text("queue");
  if (id.empty() == !name || name.has_value() != call.text("ref").has_value())
    return bad_request("Give either an id, or a queue and a ref.");
  if (!name) return Story(std::string(shortened(id, name_size_max)));
  const Handled<Place> place = parse_ref(call.text("ref").value_or(""));
  KOINE_TRY(place);
  OperatorHandle host = visit.operate();
  const Handled<Queue*> queue = handled(host.open(*name), visit, *name);
  KOINE_TRY(queue);
  const bool is_delayed = place->partition == Place::delayed;
  const Queue* holder = is_delayed ? host.state().delay_queue() : *queue;
  const std::uint32_t slot = is_delayed ? 0 : place->partition;
  if (holder == nullptr || slot >= holder->partitions.size())
    return not_found("The queue {} has had no message {}.", in_quotes(*name), ref_of(*place));
  return Story(Story::Key{holder->partitions[slot].id, place->offset});
}

}  // namespace

Outcome get_trace(Call& call) {
  const Handled<Visit*> visit = call.visit();
  KOINE_TRY(visit);
  auto& story = call.state<std::optional<Story>>();
  if (!story) {
    Handled<Story> begun = begin_story(call, **visit);
    KOINE_TRY(begun);
    story = std::move(*begun);
  }
  const OperatorHandle host = (*visit)->operate();
  if (!host.go_on(*story)) return call.pause();

  Json events = Json::array();
  for (const Story::Event& event : story->events()) {
    const std::optional<Telling> telling = tell(event);
    if (!telling || event.group == keeper_name || !(*visit)->handle->may_read(event.queue))
      continue;
    const Party party = event.actor ? Party{.door = event.actor->door,
                                            .address = event.actor->address,
                                            .user = event.actor->user,
                                            .name = event.actor->name}
                                    : Party{};
    events.push_back({{"at", json_of(event.time)},
                      {"kind", telling->kind},
                      {"text", telling->text},
                      {"queue", event.queue},
                      {"group", json_of(event.group)},
                      {"ref", event.place ? Json(ref_of(*event.place)) : Json()},
                      {"id", null_if_empty(event.id)},
                      {"client", view_of(event.actor ? &party : nullptr)}});
  }
  return json_reply({{"events", std::move(events)},
                     {"history_since", json_of(host.history_start())},
                     {"is_cut", story->is_cut()}});
}

}  // namespace koine::admin::api
