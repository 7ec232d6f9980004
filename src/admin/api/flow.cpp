#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "admin/api/routes.h"
#include "admin/api/survey.h"
#include "admin/api/views.h"
#include "core/exchange.h"
#include "core/state.h"

namespace koine::admin::api {

namespace {

constexpr std::size_t flow_queues_max = 40;
constexpr std::size_t flow_exchanges_max = 40;
/// Of one queue or exchange.
constexpr std::size_t flow_bindings_max = 200;
constexpr std::size_t keys_in_label_max = 3;

class FlowChart {
 public:
  explicit FlowChart(OperatorHandle host) : host_(host) {}

  void add(const Queue& queue) {
    const Json own = node("queue", queue.name);
    for (const auto& [door, count] : queue.sent_by) add_edge(node("door", door), own, count);
    add_bindings(queue, own);

    std::map<std::string_view, std::pair<std::uint64_t, std::size_t>> takers;
    for (const auto& [door, count] : queue.delivered_to) takers[door].first = count;
    for (const auto& group : queue.groups) {
      for (const Consumer& consumer : group->consumers) {
        if (consumer.party != nullptr) ++takers[consumer.party->door].second;
      }
    }
    for (const auto& [door, taker] : takers)
      add_edge(own, node("consumers", door), taker.first)["consumers"] = taker.second;
  }

  /// `shown` are the names of the queues in the chart.
  void add_dead_letters(const Queue& queue, const std::set<std::string>& shown) {
    const QueueRules& rules = queue.rules;
    const std::string name = rules.dead_letter_exchange ? rules.dead_letter_key.value_or("")
                                                        : queue.handling().spare_queue;
    const Exchange* exchange = host_.state().find_exchange(rules.dead_letter_exchange.value_or(""));
    const bool is_direct = rules.dead_letter_exchange.value_or("").empty();
    if (is_direct ? !shown.contains(name) : exchange == nullptr || !reach(*exchange)) return;
    add_edge(node("queue", queue.name),
             is_direct ? node("queue", name) : node("exchange", exchange->name),
             nullptr)["is_for_dead_letters"] = true;
  }

  Json finish() {
    for (const auto& [id, exchange] : host_.state().exchanges()) {
      if (!exchange->published_by.empty()) reach(*exchange);
    }
    // It grows meanwhile.
    for (std::size_t done = 0; done < exchanges_.size();) {
      const Exchange& exchange = *exchanges_[done++];
      const Json own = node("exchange", exchange.name);
      for (const auto& [door, count] : exchange.published_by)
        add_edge(node("door", door), own, count);
      add_bindings(exchange, own);
    }
    return std::move(edges_);
  }

 private:
  static Json node(const char* kind, std::string_view name) {
    return {{"kind", kind}, {"name", name}};
  }

  Json& add_edge(const Json& from, const Json& to, const Json& count) {
    return edges_.emplace_back(Json{{"from", from}, {"to", to}, {"count", count}});
  }

  /// False if it is left out.
  bool reach(const Exchange& exchange) {
    if (std::ranges::count(exchanges_, &exchange) > 0) return true;
    if (exchanges_.size() == flow_exchanges_max || exchange.name.empty() ||
        !host_.may_see(exchange.name))
      return false;
    exchanges_.push_back(&exchange);
    return true;
  }

  void add_bindings(const Destination& destination, const Json& own) {
    std::map<std::string_view, std::vector<std::string_view>> keys;
    std::size_t count = 0;
    for (const auto& [key, binding] : destination.bindings) {
      if (++count > flow_bindings_max) break;
      if (reach(*binding.source)) keys[binding.source->name].push_back(binding.key);
    }
    for (auto& [source, names] : keys) {
      if (names.size() > keys_in_label_max) {
        names.resize(keys_in_label_max);
        names.emplace_back("…");
      }
      add_edge(node("exchange", source), own, nullptr)["label"] =
          fmt::to_string(fmt::join(names, ", "));
    }
  }

  OperatorHandle host_;
  std::vector<const Exchange*> exchanges_;
  Json edges_ = Json::array();
};

}  // namespace

Outcome get_flow(Call& call) {
  const Handled<Visit*> visit = call.visit();
  KOINE_TRY(visit);
  auto& survey = call.state<Survey>();
  KOINE_TRY(survey.go_on(call, **visit));

  const std::size_t count = std::min(survey.rows.size(), flow_queues_max);
  const auto end = survey.rows.begin() + static_cast<std::ptrdiff_t>(count);
  std::ranges::partial_sort(survey.rows, end, std::greater(), [](const Survey::Row& it) {
    return std::tuple(it.rate, it.backlog, ~it.id);
  });
  std::set<std::string> shown;
  for (const Survey::Row& row : std::span(survey.rows).first(count)) shown.insert(row.name);

  const OperatorHandle host = (*visit)->operate();
  FlowChart chart(host);
  Json queues = Json::array();
  for (const std::string& name : shown) {
    const Queue* queue = host.state().find_queue(name);
    if (queue == nullptr) continue;
    chart.add(*queue);
    chart.add_dead_letters(*queue, shown);
    queues.push_back(view_of(*queue, host.now(), survey.takes_dead_letters(*queue)));
  }
  return json_reply({{"edges", chart.finish()},
                     {"queues", std::move(queues)},
                     {"omitted_queues", survey.rows.size() - count}});
}

}  // namespace koine::admin::api
