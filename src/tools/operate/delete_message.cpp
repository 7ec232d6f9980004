#include "base/text.h"
#include "tools/operate/context.h"
#include "tools/operate/scan.h"
#include "tools/operate/wording.h"

namespace koine::operate {
namespace {

constexpr std::size_t named_refs_max = 20;

Result<std::string> only_ref_with_id(Api& api, const MessageOptions& options, bool only_delayed) {
  Query query = query_of({.queue = options.queue, .group = options.group, .ids = {options.id}});
  query.push_back({"body_size", "0"});
  if (only_delayed) query.push_back({"state", "delayed"});
  Scan scan(api, {.path = queue_path(options.queue, "/messages"), .query = std::move(query)});
  Json refs = Json::array();
  while (!scan.is_finished() && refs.size() < named_refs_max) {
    const Result<Json> page = scan.next(named_refs_max - refs.size());
    KOINE_TRY(page);
    for (const Json& message : page->at("messages")) refs.push_back(message.at("ref"));
    scan.show_progress(fmt::format("{} found", refs.size()));
  }
  if (refs.size() == 1) return plain(refs.front());
  const std::string place = place_label(options.queue, options.group);
  if (refs.empty()) {
    return Failure{fmt::format("no {}message in {} has the id {}", only_delayed ? "delayed " : "",
                               place, in_quotes(options.id))};
  }
  return Failure{fmt::format("several messages in {} have the id {}; name one by its ref: {}{}",
                             place, in_quotes(options.id), listed(refs),
                             scan.is_finished() ? "" : ", ...")};
}

Result<void> remove_one(Context& context, const MessageOptions& options, bool only_delayed) {
  const Result<std::string> ref = options.ref.empty()
                                      ? only_ref_with_id(context.api, options, only_delayed)
                                      : Result<std::string>(options.ref);
  KOINE_TRY(ref);
  if (only_delayed && !ref->starts_with('d')) {
    return Failure{fmt::format(
        "{} is not the ref of a delayed message, which starts with d; `koine delete` takes any",
        *ref)};
  }
  Query query;
  add_group(query, options.group);
  KOINE_TRY(context.api.call(
      {"DELETE", queue_path(options.queue, "/messages/" + percent_encoded(*ref)), query}));
  return context.tell({{"queue", options.queue}, {only_delayed ? "cancelled" : "deleted", *ref}},
                      fmt::format("{} message {} of {}.", only_delayed ? "Cancelled" : "Deleted",
                                  *ref, place_label(options.queue, options.group)));
}

}  // namespace

Result<void> delete_message(Context& context, const MessageOptions& options) {
  return remove_one(context, options, /*only_delayed=*/false);
}

Result<void> cancel_message(Context& context, const MessageOptions& options) {
  return remove_one(context, options, /*only_delayed=*/true);
}

}  // namespace koine::operate
