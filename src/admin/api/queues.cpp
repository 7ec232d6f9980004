#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>

#include "admin/api/routes.h"
#include "admin/api/survey.h"
#include "admin/api/views.h"
#include "core/ageing.h"
#include "core/exchange.h"
#include "core/state.h"

namespace koine::admin::api {

namespace {

constexpr std::size_t queue_page_size_max = 1000;
/// Of a queue's groups, bindings and consumers.
constexpr std::size_t listed_max = 200;

struct Listing {
  Survey survey;
  /// Once the rows are in order: those that are still to be shown.
  std::optional<std::span<const Survey::Row>> page;
  std::string text;
};

Handled<std::span<const Survey::Row>> choose_page(const Call& call, const State& state,
                                                  Survey& survey) {
  static constexpr std::array<std::string_view, 3> orders{"name", "backlog", "rate"};
  const auto order = call.choice("sort", orders);
  const auto offset = call.number("offset", 0, 0, INT32_MAX);
  const auto limit = call.number("limit", listed_max, 1, queue_page_size_max);
  const auto only_dead = call.flag("dead_letters");
  KOINE_TRY(order);
  KOINE_TRY(offset);
  KOINE_TRY(limit);
  KOINE_TRY(only_dead);

  const std::string search = call.text("search").value_or("");
  std::vector<Survey::Row>& rows = survey.rows;
  std::erase_if(rows, [&](const Survey::Row& row) {
    if (!search.empty() && !boost::algorithm::icontains(row.name, search)) return true;
    const Queue* queue = *only_dead ? state.find_queue(row.id) : nullptr;
    return *only_dead && (queue == nullptr || !survey.takes_dead_letters(*queue));
  });
  const auto place = [&rows](std::size_t index) {
    return rows.begin() + static_cast<std::ptrdiff_t>(std::min(index, rows.size()));
  };
  const auto rank = [&order](const Survey::Row& row) {
    return std::tuple(*order == 2 ? -row.rate : 0, *order > 0 ? ~row.backlog : 0,
                      std::string_view(row.name));
  };
  std::ranges::nth_element(rows, place(*offset), {}, rank);
  std::ranges::partial_sort(place(*offset), place(*offset + *limit), rows.end(), {}, rank);
  return std::span<const Survey::Row>(place(*offset), place(*offset + *limit));
}

Json rules_of(const Queue& queue) {
  Json shown = Json::object();
  const auto add = [&shown]<typename T>(const char* name, const std::optional<T>& value) {
    if constexpr (std::is_same_v<T, Millis>) {
      if (value) shown[name] = value->count();
    } else {
      if (value) shown[name] = *value;
    }
  };
  const QueueRules& rules = queue.rules;
  const Handling& handling = queue.handling();
  add("message-ttl", rules.message_ttl);
  add("expires", rules.unused_ttl);
  add("max-length", rules.max_messages);
  add("max-length-bytes", rules.max_bytes);
  add("retention", rules.max_age || !queue.keeping ? rules.max_age : keeping_of(queue).max_age);
  add("keep-for", queue.keeping ? std::optional(keeping_of(queue).keep_for) : std::nullopt);
  if (rules.delivery_limit != UINT32_MAX) add("delivery-limit", rules.delivery_limit);
  if (rules.overflow)
    shown["overflow"] = std::array{"drop-head", "reject-publish", "reject-publish-dlx"}.at(
        static_cast<std::size_t>(*rules.overflow));
  if (rules.dead_letter_exchange == "" && rules.dead_letter_key) {
    add("dead-letter-queue", rules.dead_letter_key);
  } else if (rules.dead_letter_exchange) {
    add("dead-letter-exchange", rules.dead_letter_exchange);
    add("dead-letter-routing-key", rules.dead_letter_key);
  } else if (!handling.spare_queue.empty()) {
    shown["dead-letter-queue"] = handling.spare_queue;
  }
  add("attempts", handling.attempts);
  add("deduplication-window", handling.duplicate_window);
  if (const std::optional<Backoff>& backoff = handling.backoff) {
    shown.update({{"backoff", backoff->initial.count()},
                  {"backoff-multiplier", backoff->multiplier},
                  {"backoff-max", backoff->longest.count()},
                  {"backoff-jitter", backoff->jitter}});
  }
  if (handling.schema) {
    shown.update({{"schemas", handling.schema->schemas.size()},
                  {"on-invalid", handling.schema->dead_letters ? "dead-letter" : "refuse"}});
  }
  return shown;
}

/// Shows as many consumers as `room` allows, and takes that from it.
Json detail_of(const Group& group, std::size_t& room) {
  Json view = view_of(depth_of(group));
  const WallTime active_at = std::max(group.last_visit.time, group.last_moved_at);
  view.update({{"name", group.name},
               {"durable", group.durable},
               {"filters", Json::array()},
               {"last_active_at", active_at != WallTime() ? json_of(active_at) : Json()},
               {"members", Json::array()}});
  for (const Filter& filter : group.filters) view["filters"].push_back(filter.source().text);
  for (auto next = group.consumers.begin(); next != group.consumers.end() && room > 0;
       ++next, --room) {
    view["members"].push_back(view_of(&*next));
  }
  return view;
}

}  // namespace

Outcome list_queues(Call& call) {
  const Handled<Visit*> visit = call.visit();
  KOINE_TRY(visit);
  const OperatorHandle host = (*visit)->operate();
  auto& [survey, page, text] = call.state<Listing>();
  KOINE_TRY(survey.go_on(call, **visit));
  if (!page) {
    const auto chosen = choose_page(call, host.state(), survey);
    KOINE_TRY(chosen);
    page = *chosen;
  }
  while (!page->empty()) {
    if (const Queue* queue = host.state().find_queue(page->front().id)) {
      text += (text.empty() ? "" : ",") +
              dumped(view_of(*queue, host.now(), survey.takes_dead_letters(*queue)));
    }
    page = page->subspan(1);
    if (call.is_slice_over()) return call.pause();
  }
  return json_text_reply(fmt::format(R"({{"queues":[{}],"total":{}}})", text, survey.rows.size()));
}

Outcome get_queue(Call& call) {
  const Handled<Visit*> visit = call.visit();
  KOINE_TRY(visit);
  auto& survey = call.state<Survey>();
  KOINE_TRY(survey.go_on(call, **visit));
  OperatorHandle host = (*visit)->operate();
  const Handled<const Queue*> found = handled(host.find_queue(call.part(0)), **visit, call.part(0));
  KOINE_TRY(found);
  const Queue& queue = **found;

  Json groups = Json::array();
  std::size_t room = listed_max;
  for (const auto& group : queue.groups) {
    if (groups.size() < listed_max && is_for_clients(*group))
      groups.push_back(detail_of(*group, room));
  }
  Json bindings = Json::array();
  for (const auto& [key, binding] : queue.bindings) {
    if (bindings.size() == listed_max) break;
    if (host.may_see(binding.source->name))
      bindings.push_back({{"exchange", binding.source->name}, {"key", binding.key}});
  }
  Json view = view_of(queue, host.now(), survey.takes_dead_letters(queue));
  view.update({{"rules", rules_of(queue)},
               {"groups", std::move(groups)},
               {"bindings", std::move(bindings)}});
  return json_reply(view);
}

}  // namespace koine::admin::api
