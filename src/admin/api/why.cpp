#include <map>

#include "admin/api/explanation.h"
#include "admin/api/routes.h"
#include "admin/api/survey.h"
#include "admin/api/views.h"

namespace koine::admin::api {

Outcome get_why(Call& call) {
  // Busy readers may push out of memory what it has asked for, again and again.
  constexpr Duration wait_max = std::chrono::seconds(1);
  const Handled<Visit*> visit = call.visit();
  KOINE_TRY(visit);
  auto& survey = call.state<Survey>();
  KOINE_TRY(survey.go_on(call, **visit));
  OperatorHandle host = (*visit)->operate();
  const std::string& name = call.part(0);
  const auto findings = handled(host.diagnose(name, call.age() < wait_max), **visit, name);
  KOINE_TRY(findings);

  const Queue& queue = **host.open(name);
  std::multimap<std::pair<Severity, Cause>, Json> sorted;
  for (const Finding& finding : *findings) {
    Explanation words = explain(finding, queue, host.now().wall);
    if (finding.cause == Cause::NoConsumer && survey.takes_dead_letters(queue))
      words.advice =
          "These are dead letters. See why they died with `koine peek`, and send them back with "
          "`koine redrive`.";
    sorted.emplace(std::pair(words.severity, finding.cause),
                   Json{{"cause", words.cause},
                        {"severity", std::array{"stuck", "waiting", "fine"}.at(
                                         static_cast<std::size_t>(words.severity))},
                        {"text", words.text},
                        {"advice", words.advice},
                        {"group", finding.group != nullptr ? Json(finding.group->name) : Json()},
                        {"consumer", view_of(finding.consumer)},
                        {"count", finding.count},
                        {"since", json_of(finding.since)},
                        {"until", json_of(finding.until)}});
  }
  Json shown = Json::array();
  for (auto& [rank, finding] : sorted) shown.push_back(std::move(finding));
  return json_reply({{"queue", name}, {"findings", std::move(shown)}});
}

}  // namespace koine::admin::api
