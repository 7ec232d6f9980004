#include "tools/operate/group_tables.h"

#include <fmt/core.h>

#include "tools/operate/wording.h"

namespace koine::operate {

Table table_of_groups(const Json& queue, std::size_t indent) {
  Table table({{"GROUP", Fit::Cut},
               {"READY", Fit::Number},
               {"IN FLIGHT", Fit::Number},
               {"BACKING OFF", Fit::Number},
               {"DEFERRED", Fit::Number},
               {"CONSUMERS", Fit::Number},
               {"LAST ACTIVE", Fit::Whole, true},
               {"FILTER", Fit::Wrap}},
              indent);
  for (const Json& group : queue.at("groups")) {
    const Json& active_at = group.at("last_active_at");
    table.add({group_label(group.at("name")) + (group.at("durable") == true ? "" : " (temporary)"),
               number_at(group, "ready"), number_at(group, "in_flight"),
               nonzero_at(group, "backing_off"), nonzero_at(group, "deferred"),
               number_at(group, "consumers"), active_at.is_null() ? "-" : relative_time(active_at),
               listed(group.at("filters"))});
  }
  return table;
}

Table table_of_consumers(const Json& queue, std::size_t indent) {
  Table table({{"CONSUMER", Fit::Cut},
               {"GROUP", Fit::Cut},
               {"CLIENT", Fit::Wrap},
               {"STATE"},
               {"UNSETTLED", Fit::Number},
               {"PRIORITY", Fit::Number},
               {"DELIVERED", Fit::Number, true},
               {"USER", Fit::Cut, true},
               {"FOR", Fit::Number, true},
               {"FILTER", Fit::Wrap}},
              indent);
  const bool has_one_group = queue.at("groups").size() == 1;
  for (const Json& group : queue.at("groups")) {
    for (const Json& consumer : group.at("members")) {
      const std::string state = text_at(consumer, "state");
      const std::string prefetch =
          consumer.at("prefetch").is_null() ? "" : " of " + number_at(consumer, "prefetch");
      table.add({text_at(consumer, "name"),
                 has_one_group ? "" : group_label(group.at("name")),
                 client_label(consumer.at("client")),
                 {spaced(state), state == "ready" ? Tone::Good : Tone::Warning},
                 number_at(consumer, "unsettled") + prefetch,
                 consumer.at("priority") == 0 ? "" : text_at(consumer, "priority"),
                 number_at(consumer, "delivered"),
                 text_at(consumer.at("client"), "user"),
                 age_of(consumer.at("since")),
                 text_at(consumer, "filter")});
    }
  }
  return table;
}

std::string note_on_omitted_groups(const Json& queue) {
  const std::size_t shown = queue.at("groups").size();
  if (count_at(queue, "group_count") <= shown) return {};
  return fmt::format("These are {} of its {} groups.\n", shown, number_at(queue, "group_count"));
}

}  // namespace koine::operate
