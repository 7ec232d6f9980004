#include <cmath>

#include "base/text.h"
#include "tools/client/units.h"
#include "tools/operate/commands.h"
#include "tools/operate/context.h"
#include "tools/operate/group_tables.h"
#include "tools/operate/wording.h"

namespace koine::operate {
namespace {

constexpr std::size_t queues_per_call = 1000;

Cell status_cell(const Json& queue) {
  const std::string status = text_at(queue, "status");
  // Nobody is meant to consume them.
  if (status == "stalled" && queue.at("takes_dead_letters") == true) {
    return {"dead letters", Tone::Warning};
  }
  if (status == "stalled") return {status, Tone::Bad};
  if (status == "waiting") return {status, Tone::Warning};
  return {status, status == "flowing" ? Tone::Good : Tone::Faint};
}

std::string rate_at(const Json& queue, const char* name) {
  const auto rate = queue.at("rates").at(name).get<double>();
  if (rate > 0 && rate < 10) return fmt::format("{:.1f}", rate);
  return client::grouped(std::llround(rate));
}

std::string text_of_queues(const Screen& screen, const Json& queues) {
  Table table({{"QUEUE", Fit::Wrap},
               {"STATUS"},
               {"READY", Fit::Number},
               {"IN FLIGHT", Fit::Number},
               {"LATER", Fit::Number},
               {"CONSUMERS", Fit::Number, true},
               {"IN/S", Fit::Number, true},
               {"OUT/S", Fit::Number, true},
               {"KIND", Fit::Whole, true},
               {"POLICY", Fit::Cut, true}});
  for (const Json& queue : queues) {
    const std::uint64_t later =
        count_at(queue, "delayed") + count_at(queue, "backing_off") + count_at(queue, "deferred");
    table.add({text_at(queue, "name"), status_cell(queue), number_at(queue, "ready"),
               number_at(queue, "in_flight"), client::grouped(later), number_at(queue, "consumers"),
               rate_at(queue, "published"), rate_at(queue, "settled"), text_at(queue, "kind"),
               text_at(queue, "policy")});
  }
  return table.text(screen);
}

std::string why_no_queue(const QueuesOptions& options) {
  const std::string_view which = options.only_dead_letters ? "dead-letter queue" : "queue";
  if (!options.search.empty()) {
    return fmt::format("No {} has {} in its name.", which, in_quotes(options.search));
  }
  if (options.only_dead_letters) return "No queue takes dead letters.";
  return "There are no queues here, or none that you may see. A client makes one by declaring it "
         "or sending to it.";
}

Result<void> list_queues(Context& context, const QueuesOptions& options) {
  Json queues = Json::array();
  for (bool has_more = true; has_more;) {
    Query query{{"offset", std::to_string(queues.size())},
                {"limit", std::to_string(queues_per_call)}};
    add_given(query, "search", options.search);
    add_given(query, "sort", options.sort);
    add_switch(query, "dead_letters", options.only_dead_letters);
    Result<Json> page = context.api.call({.path = "/api/v1/queues", .query = query});
    KOINE_TRY(page);
    for (Json& queue : page->at("queues")) queues.push_back(std::move(queue));
    has_more = !page->at("queues").empty() && queues.size() < count_at(*page, "total");
  }
  const std::string text = queues.empty() ? context.screen.paragraph(why_no_queue(options))
                                          : text_of_queues(context.screen, queues);
  const std::size_t total = queues.size();
  return context.report({{"queues", std::move(queues)}, {"total", total}}, text);
}

/// As in `3 ready, 1 in flight`.
std::string depth_text(const Json& queue) {
  Json parts = Json::array();
  for (const char* name : {"ready", "in_flight", "backing_off", "deferred", "delayed"}) {
    if (count_at(queue, name) > 0) parts.push_back(number_at(queue, name) + ' ' + spaced(name));
  }
  return parts.empty() ? "none" : listed(parts);
}

Table table_of_counts(const Json& counts) {
  Table table({{"", Fit::Number}, {""}}, 2);
  for (const char* name :
       {"published", "refused", "duplicates", "invalid", "delivered", "redelivered", "failed",
        "settled", "dead_lettered", "dropped", "redriven"}) {
    if (count_at(counts, name) > 0) table.add({number_at(counts, name), spaced(name)});
  }
  return table;
}

Table facts_of_queue(const Json& queue) {
  std::string kind = text_at(queue, "kind") + (queue.at("durable") == true ? ", " : ", not ");
  kind += "durable";
  if (count_at(queue, "partitions") > 1)
    kind += ", " + number_at(queue, "partitions") + " partitions";
  if (queue.at("takes_dead_letters") == true) kind += ", takes dead letters";

  Table facts = list_of_facts();
  add_fact(facts, "Kind", kind);
  facts.add({{"Status", Tone::Faint}, status_cell(queue)});
  add_fact(facts, "Messages", depth_text(queue));
  add_fact(facts, "Each second",
           fmt::format("{} published, {} delivered, {} settled", rate_at(queue, "published"),
                       rate_at(queue, "delivered"), rate_at(queue, "settled")));
  add_fact(facts, "Policy", text_at(queue, "policy"));
  return facts;
}

std::string text_of_queue(const Screen& screen, const Json& queue) {
  Table rules = list_of_facts();
  for (const auto& rule : queue.at("rules").items()) {
    rules.add({{rule.key(), Tone::Faint}, rule_text(rule.key(), rule.value())});
  }
  Table bindings({{"EXCHANGE", Fit::Wrap}, {"KEY", Fit::Wrap}}, 2);
  for (const Json& binding : queue.at("bindings")) {
    bindings.add({text_at(binding, "exchange"), text_at(binding, "key")});
  }
  std::string text =
      screen.paragraph(text_at(queue, "name"), Tone::Strong) + facts_of_queue(queue).text(screen) +
      section(screen, "Since the broker started", table_of_counts(queue.at("counts"))) +
      section(screen, "Rules", rules) + section(screen, "Bindings", bindings) +
      section(screen, "Groups", table_of_groups(queue, 2)) + note_on_omitted_groups(queue) +
      section(screen, "Consumers", table_of_consumers(queue, 2));
  if (queue.at("status") == "stalled") {
    const char* const hint =
        queue.at("takes_dead_letters") == true
            ? "`koine peek` shows why they died, and `koine redrive` sends them back."
            : "`koine why` says what holds its messages up.";
    text += '\n' + screen.paragraph(hint, Tone::Faint);
  }
  return text;
}

}  // namespace

Result<void> show_queues(Context& context, const QueuesOptions& options) {
  if (options.queue.empty()) return list_queues(context, options);
  const Result<Json> queue = context.api.call({.path = queue_path(options.queue)});
  KOINE_TRY(queue);
  return context.report(*queue, text_of_queue(context.screen, *queue));
}

}  // namespace koine::operate
