#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include <algorithm>

#include "admin/api/obituary.h"
#include "admin/api/routes.h"
#include "admin/api/views.h"
#include "admin/api/walk.h"
#include "base/base64.h"
#include "base/text.h"
#include "base/utf8.h"
#include "core/names.h"
#include "envelope/crossing.h"

namespace koine::admin::api {

namespace {

constexpr std::size_t page_bytes_enough = mebibyte;
constexpr std::size_t reasons_max = 100;

/// In the order of their enumerators.
constexpr std::array<std::string_view, message_state_count> state_names{
    "ready", "in_flight", "backing_off", "deferred", "dying", "delayed", "retained"};

const char* format_name_of(Format format) {
  switch (format) {
    case Format::Amqp09: return "amqp";
    case Format::Stomp: return "stomp";
    case Format::Bmq: return "bmq";
    case Format::Redis: return "redis";
    case Format::Sqs: return "sqs";
    case Format::Amqp10: return "amqp10";
    case Format::Kafka: return "kafka";
    case Format::Pulsar: return "pulsar";
  }
  return "unknown";
}

Json properties_of(const Message& message) {
  Json shown = Json::object();
  for (const auto& [name, value] : {std::pair{"message_id", &message.message_id},
                                    {"correlation_id", &message.correlation_id},
                                    {"reply_to", &message.reply_to},
                                    {"reply_to_group", &message.reply_to_group},
                                    {"to", &message.to},
                                    {"content_type", &message.content_type},
                                    {"content_encoding", &message.content_encoding},
                                    {"type", &message.type},
                                    {"user_id", &message.user_id},
                                    {"app_id", &message.app_id}}) {
    if (*value) shown[name] = **value;
  }
  if (message.persistent) shown["persistent"] = *message.persistent;
  if (message.priority) shown["priority"] = *message.priority;
  if (message.time_to_live) shown["ttl_ms"] = message.time_to_live->count();
  if (message.timestamp) shown["timestamp"] = json_of(*message.timestamp);
  return shown;
}

Json dead_letter_of(const StoredMessage& message) {
  const std::optional<Obituary> it = obituary_of(message);
  if (!it) return nullptr;
  return {{"reason", it->reason},
          {"from", it->queue},
          {"group", json_of(it->group)},
          {"error", json_of(it->error)},
          {"at", json_of(it->time)}};
}

Json body_of(ByteView body, std::size_t size_max) {
  const std::string_view text = shortened(body, size_max);
  const bool is_text = is_utf8(text) && text.size() + 4 > std::min(body.size(), size_max);
  return {{"body", is_text ? std::string(text) : encode_base64(body.substr(0, size_max))},
          {"body_encoding", is_text ? "text" : "base64"},
          {"body_size", body.size()},
          {"is_cut", body.size() > size_max}};
}

Json show(const Visit& visit, const Queue& queue, const Sight& sight, std::size_t body_size_max) {
  const OperatorHandle host = visit.operate();
  const StoredMessage& stored = sight.message;
  const Amendment* amendment =
      sight.lane != nullptr ? sight.lane->amendment_of(sight.place.offset) : nullptr;
  Message message = visit.handle->decode(
      Delivery{.message = stored.raw,
               .lease = {.offset = sight.place.offset},
               .queue = &queue.spec,
               .trail = stored.trail,
               .amended_headers = amendment != nullptr ? amendment->headers : ByteView()});
  std::string unwrapped;
  envelope::unwrap_frame(message, stored.raw.format, unwrapped);
  const Names names = names_of(host.codecs(), stored.raw);
  const Taken taken = sight.taken != nullptr ? *sight.taken : Taken{};
  const auto holder = host.parties().find(taken.leased ? taken.client : 0);

  Json view{{"ref", ref_of(sight.place)},
            {"state", state_names.at(static_cast<std::size_t>(sight.state))},
            {"id", null_if_empty(names.id)},
            {"trace_id", null_if_empty(names.trace_id)},
            {"format", format_name_of(stored.raw.format)},
            {"exchange", stored.raw.exchange},
            {"routing_key", stored.raw.routing_key},
            {"stored_at", json_of(stored.stored_at)},
            {"deliveries", taken.deliveries},
            {"failures", taken.failures},
            {"due_at", nullptr},
            {"holder", view_of(holder != host.parties().end() ? holder->second : nullptr)},
            {"ordering_key", null_if_empty(stored.ordering_key)},
            {"dead_letter", dead_letter_of(stored)},
            {"properties", properties_of(message)},
            {"headers", json_of(message.headers)}};
  if (sight.delayed) view["due_at"] = json_of(sight.delayed->due);
  if (sight.state == MessageState::BackingOff) view["due_at"] = json_of(taken.due);
  view.update(body_of(message.body, body_size_max));
  return view;
}

Handled<ScanSpec> spec_to_list(const Call& call, const Queue& queue) {
  ScanSpec spec;
  std::vector<std::string> names;
  for (const std::string& list : call.texts("state")) {
    std::vector<std::string> listed;
    boost::algorithm::split(listed, list, [](char it) { return it == ','; });
    names.insert(names.end(), listed.begin(), listed.end());
  }
  for (std::string& name : names) {
    std::ranges::replace(name, '-', '_');
    const auto* known = std::ranges::find(state_names, boost::algorithm::trim_copy(name));
    if (known == state_names.end())
      return bad_request("A state is one of {}.", fmt::join(state_names, ", "));
    spec.states.set(known - state_names.begin());
  }
  if (spec.states.any()) return spec;
  // What a group has settled is of no interest, unless there is no group to speak of.
  const bool has_view =
      call.text("group") || (main_group_of(queue) != nullptr && !queue.awaits_workers());
  spec.states.set().set(static_cast<std::size_t>(MessageState::Retained),
                        !has_view || call.text("ref"));
  return spec;
}

struct Page {
  Walk walk;
  std::size_t count = 0;
  std::string text;
};

struct Reasons {
  Walk walk;
  /// By reason and queue: how many, and the latest.
  std::map<std::pair<std::string, std::string>, std::pair<std::uint64_t, Obituary>> counts;
};

}  // namespace

Outcome list_messages(Call& call) {
  const Handled<Visit*> visit = call.visit();
  const Handled<std::uint64_t> limit = call.number("limit", 20, 1, 1000);
  const Handled<std::uint64_t> body_size = call.number("body_size", 4 * kibibyte, 0, INT64_MAX);
  KOINE_TRY(visit);
  KOINE_TRY(limit);
  KOINE_TRY(body_size);
  const Handled<Queue*> queue =
      handled((*visit)->operate().open(call.part(0)), **visit, call.part(0));
  KOINE_TRY(queue);
  const Handled<ScanSpec> spec = spec_to_list(call, **queue);
  KOINE_TRY(spec);

  auto& page = call.state<Page>();
  KOINE_TRY(page.walk.start(call, *spec));
  KOINE_TRY(page.walk.go_on(call, [&](const Queue& walked, const Sight& sight) -> Handled<bool> {
    // It goes as far as the next page's first message, so that the last page says that it is.
    if (page.count == *limit || page.text.size() >= page_bytes_enough) return false;
    page.text += (page.count++ == 0 ? "" : ",") + dumped(show(**visit, walked, sight, *body_size));
    return true;
  }));
  return json_text_reply(
      fmt::format(R"({{"messages":[{}],{})", page.text, dumped(page.walk.progress()).substr(1)));
}

Outcome delete_message(Call& call) {
  const Handled<Visit*> visit = call.visit();
  const Handled<Place> place = parse_ref(call.part(1));
  KOINE_TRY(visit);
  KOINE_TRY(place);
  ScanSpec spec{.places = {*place}};
  spec.states.set();
  auto& walk = call.state<Walk>();
  KOINE_TRY(walk.start(call, std::move(spec)));
  bool is_deleted = false;
  const auto remove = [&](Queue& queue, const Sight& sight) -> Handled<bool> {
    if (queue.spec.kind == QueueKind::Log && !sight.delayed)
      return conflict("A stream gives up messages only by age and size.");
    KOINE_TRY(handled((*visit)->operate().check_removal(sight), **visit, queue.name));
    is_deleted = (*visit)->operate().remove(queue, call.text("group"), sight);
    if (!is_deleted && sight.state == MessageState::Dying)
      return conflict("The message is on its way to a dead-letter queue. Delete it there.");
    return false;
  };
  KOINE_TRY(walk.go_on(call, remove));
  if (!is_deleted)
    return not_found("The queue {} has no message {}.", in_quotes(call.part(0)), ref_of(*place));
  return Reply{};
}

Outcome count_dead_letters(Call& call) {
  auto& reasons = call.state<Reasons>();
  const Handled<Visit*> visit = call.visit();
  KOINE_TRY(visit);
  ScanSpec spec = spec_for({MessageState::Ready});
  // A redrive takes from the work group, whoever else has read the queue.
  if ((*visit)->operate().open(call.part(0), "")) spec.group = "";
  KOINE_TRY(reasons.walk.start(call, std::move(spec)));
  KOINE_TRY(reasons.walk.go_on(call, [&reasons](const Queue&, const Sight& sight) -> Handled<bool> {
    std::optional<Obituary> obituary = obituary_of(sight.message);
    if (!obituary) return true;
    const std::pair key(obituary->reason, obituary->queue);
    if (reasons.counts.size() == reasons_max && !reasons.counts.contains(key)) return false;
    auto& [count, latest] = reasons.counts[key];
    if (count++ == 0 || obituary->time >= latest.time) latest = std::move(*obituary);
    return true;
  }));

  std::vector<Json> rows;
  for (const auto& [key, tally] : reasons.counts) {
    const auto& [count, latest] = tally;
    rows.push_back({{"count", count},
                    {"reason", latest.reason},
                    {"from", latest.queue},
                    {"error", json_of(latest.error)},
                    {"last_at", json_of(latest.time)}});
  }
  std::ranges::stable_sort(
      rows, [](const Json& one, const Json& other) { return one["count"] > other["count"]; });
  Json answer = reasons.walk.progress();
  answer["reasons"] = rows;
  return json_reply(answer);
}

}  // namespace koine::admin::api
