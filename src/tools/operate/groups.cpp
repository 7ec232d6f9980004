#include "base/text.h"
#include "tools/operate/commands.h"
#include "tools/operate/context.h"
#include "tools/operate/group_tables.h"
#include "tools/operate/wording.h"

namespace koine::operate {
namespace {

std::string group_path(const GroupOptions& options) {
  return queue_path(options.queue, "/groups/" + percent_encoded(options.group));
}

}  // namespace

Result<void> list_groups(Context& context, const GroupOptions& options) {
  const Result<Json> queue = context.api.call({.path = queue_path(options.queue)});
  KOINE_TRY(queue);
  const Json json{{"groups", queue->at("groups")}, {"total", queue->at("group_count")}};
  if (queue->at("groups").empty()) {
    return context.tell(json, fmt::format("{} has no groups. `koine groups create` makes one.",
                                          in_quotes(options.queue)));
  }
  return context.report(
      json, table_of_groups(*queue, 0).text(context.screen) + note_on_omitted_groups(*queue));
}

Result<void> create_group(Context& context, const GroupOptions& options) {
  // The API leaves a group that is there as it is, and answers the same.
  const Result<Json> queue = context.api.call({.path = queue_path(options.queue)});
  KOINE_TRY(queue);
  const std::string place = place_label(options.queue, options.group);
  for (const Json& group : queue->at("groups")) {
    if (group_label(group.at("name")) == options.group) return Failure{place + " is already there"};
  }
  Query query;
  add_given(query, "start", options.start);
  add_given(query, "filter", options.filter);
  add_given(query, "selector", options.selector);
  KOINE_TRY(context.api.call({"PUT", group_path(options), query}));
  return context.tell(
      {{"queue", options.queue}, {"created", options.group}},
      fmt::format("Created {}. It starts at the {} message, and holds each until it is settled.",
                  place, options.start == "oldest" ? "oldest" : "next"));
}

Result<void> delete_group(Context& context, const GroupOptions& options) {
  if (options.group == work_group_label) {
    return Failure{"the work group goes only with its queue; `koine purge` empties it"};
  }
  KOINE_TRY(context.api.call({"DELETE", group_path(options)}));
  return context.tell({{"queue", options.queue}, {"deleted", options.group}},
                      fmt::format("Deleted {}.", place_label(options.queue, options.group)));
}

}  // namespace koine::operate
