#include <map>

#include "tools/client/terminal.h"
#include "tools/client/units.h"
#include "tools/operate/context.h"
#include "tools/operate/scan.h"
#include "tools/operate/table.h"
#include "tools/operate/wording.h"

namespace koine::operate {
namespace {

/// The sum of the calls' answers.
struct Redriven {
  std::uint64_t moved = 0;
  std::uint64_t skipped = 0;
  /// By queue and group, which may be null.
  std::map<std::pair<std::string, std::optional<std::string>>, std::uint64_t> destinations;
  std::map<std::string, std::uint64_t> skipped_by_reason;

  void add(const Json& answer) {
    moved += count_at(answer, "moved");
    for (const Json& it : answer.at("destinations")) {
      const auto group =
          it.at("group").is_null() ? std::nullopt : std::optional(text_at(it, "group"));
      destinations[{text_at(it, "queue"), group}] += count_at(it, "count");
    }
    for (const Json& it : answer.at("skipped")) {
      skipped += count_at(it, "count");
      skipped_by_reason[text_at(it, "reason")] += count_at(it, "count");
    }
  }
};

Json redriven_json(const Redriven& redriven) {
  Json json{{"moved", redriven.moved}, {"destinations", Json::array()}, {"skipped", Json::array()}};
  for (const auto& [place, count] : redriven.destinations) {
    json["destinations"].push_back({{"queue", place.first},
                                    {"group", place.second ? Json(*place.second) : Json()},
                                    {"count", count}});
  }
  for (const auto& [reason, count] : redriven.skipped_by_reason) {
    json["skipped"].push_back({{"reason", reason}, {"count", count}});
  }
  return json;
}

std::string redriven_text(const Screen& screen, const RedriveOptions& options,
                          const Redriven& redriven) {
  const std::string source = place_label(options.selection.queue, options.selection.group);
  if (redriven.moved + redriven.skipped == 0) {
    return screen.paragraph(fmt::format("Nothing to redrive: no ready message {} {}.",
                                        has_conditions(options.selection) ? "matches in" : "is in",
                                        source));
  }
  Table details({{"", Fit::Number}, {"", Fit::Wrap}}, 2);
  for (const auto& [place, count] : redriven.destinations) {
    details.add(
        {client::grouped(count), "to " + place_label(place.first, place.second.value_or(""))});
  }
  for (const auto& [reason, count] : redriven.skipped_by_reason) {
    details.add(
        {{client::grouped(count), Tone::Warning},
         {(count == 1 ? "skipped because " : "skipped, each because ") + reason, Tone::Warning}});
  }
  return screen.paragraph(fmt::format("{} {} from {}:", options.dry_run ? "Would move" : "Moved",
                                      client::count_of_messages(redriven.moved), source)) +
         details.text(screen) + (options.dry_run ? "This was a dry run: nothing has moved.\n" : "");
}

Request redrive_request(const RedriveOptions& options) {
  Query query = query_of(options.selection);
  add_given(query, "to", options.to);
  add_switch(query, "dry_run", options.dry_run);
  add_switch(query, "bypass", options.bypass);
  return {"POST", queue_path(options.selection.queue, "/redrive"), std::move(query)};
}

Result<void> redrive_in_steps(Scan& scan, const RedriveOptions& options, Redriven& redriven) {
  const bool has_limit = options.limit > 0;
  while (!scan.is_finished()) {
    const Result<Json> answer =
        scan.next(has_limit ? std::optional(options.limit - redriven.moved) : std::nullopt);
    KOINE_TRY(answer);
    redriven.add(*answer);
    if (has_limit && redriven.moved >= options.limit) break;
    scan.show_progress(client::grouped(redriven.moved) + (options.dry_run ? " found" : " moved"));
  }
  return {};
}

}  // namespace

Result<void> redrive(Context& context, const RedriveOptions& options) {
  Scan scan(context.api, redrive_request(options));
  Redriven redriven;
  Result<void> outcome = redrive_in_steps(scan, options, redriven);
  scan.hide_progress();
  if (!outcome && scan.cursor().empty()) return outcome;

  Json json = redriven_json(redriven);
  json["scanned"] = scan.scanned();
  json["dry_run"] = options.dry_run;
  json["is_complete"] = static_cast<bool>(outcome);
  const bool has_nothing_to_say = !outcome && redriven.moved + redriven.skipped == 0;
  KOINE_TRY(context.report(
      json, has_nothing_to_say ? "" : redriven_text(context.screen, options, redriven)));
  if (!outcome) {
    if (options.dry_run) return outcome;
    return Failure{outcome.error().message + (scan.was_interrupted()
                                                  ? "; the rest are where they were"
                                                  : "; the last call may have moved more")};
  }
  if (redriven.skipped == 0) return {};
  return Failure{fmt::format("{} {} be redriven", client::count_of_messages(redriven.skipped),
                             options.dry_run ? "would not" : "could not")};
}

}  // namespace koine::operate
