#include <unistd.h>

#include <array>
#include <cstdio>

#include "base/text.h"
#include "tools/client/terminal.h"
#include "tools/operate/commands.h"
#include "tools/operate/context.h"
#include "tools/operate/wording.h"

namespace koine::operate {
namespace {

std::string purged_place(const PurgeOptions& options) {
  return options.all_groups ? "every group of " + in_quotes(options.queue)
                            : place_label(options.queue, options.group);
}

/// The counts of the group that is purged. Null if the API does not list it.
const Json* depth_to_purge(const Json& queue, const PurgeOptions& options) {
  if (options.all_groups) return &queue;
  for (const Json& group : queue.at("groups")) {
    if (group_label(group.at("name")) == group_label(options.group)) return &group;
  }
  return nullptr;
}

Result<void> confirm_purge(const Json& queue, const PurgeOptions& options) {
  std::string what = "the waiting messages";
  if (const Json* depth = depth_to_purge(queue, options); depth != nullptr && !options.all_groups) {
    what = client::count_of_messages(count_at(*depth, "ready") + count_at(*depth, "backing_off"));
  }
  if (options.delayed) what += fmt::format(", and {} delayed,", number_at(queue, "delayed"));
  fmt::print(stderr, "Delete {} from {}? This cannot be undone. [y/N] ", what,
             purged_place(options));
  std::array<char, 64> line{};
  const std::string_view answer =
      std::fgets(line.data(), line.size(), stdin) != nullptr ? line.data() : "";
  for (const std::string_view yes : {"y\n", "Y\n", "yes\n", "Yes\n", "YES\n"}) {
    if (answer == yes) return {};
  }
  return Failure{"nothing was deleted"};
}

std::string what_a_purge_leaves(const Json& queue, const PurgeOptions& options) {
  std::string text;
  const Json* depth = depth_to_purge(queue, options);
  if (depth != nullptr && count_at(*depth, "in_flight") > 0) {
    text += fmt::format(" It leaves {} in flight.", number_at(*depth, "in_flight"));
  }
  if (!options.delayed && count_at(queue, "delayed") > 0) {
    text += fmt::format(" It leaves {} delayed, which --delayed would delete.",
                        number_at(queue, "delayed"));
  }
  return text;
}

}  // namespace

Result<void> purge(Context& context, const PurgeOptions& options) {
  const Result<Json> queue = context.api.call({.path = queue_path(options.queue)});
  KOINE_TRY(queue);
  if (!options.yes && ::isatty(STDIN_FILENO) != 0) KOINE_TRY(confirm_purge(*queue, options));
  Query query;
  add_group(query, options.group);
  add_switch(query, "all_groups", options.all_groups);
  add_switch(query, "delayed", options.delayed);
  const Result<Json> answer =
      context.api.call({"POST", queue_path(options.queue, "/purge"), query});
  KOINE_TRY(answer);
  return context.tell(
      *answer,
      fmt::format("Purged {} from {}.{}", client::count_of_messages(count_at(*answer, "purged")),
                  purged_place(options), what_a_purge_leaves(*queue, options)));
}

}  // namespace koine::operate
