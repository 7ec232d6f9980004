#include <algorithm>

#include "base/text.h"
#include "tools/operate/commands.h"
#include "tools/operate/context.h"
#include "tools/operate/table.h"
#include "tools/operate/wording.h"

namespace koine::operate {
namespace {

Tone tone_of_event(std::string_view kind) {
  if (kind == "settled" || kind == "redriven") return Tone::Good;
  if (kind == "failed" || kind == "backing_off" || kind == "duplicate") return Tone::Warning;
  if (kind == "dead_lettered" || kind == "dropped" || kind == "refused") return Tone::Bad;
  return Tone::Plain;
}

std::string timeline(const Screen& screen, const Json& events) {
  // A trace id may stand for several messages.
  const bool has_one_id = std::ranges::all_of(
      events, [&](const Json& it) { return it.at("id") == events.front().at("id"); });
  Table table({{"TIME"},
               {"AFTER", Fit::Number},
               {"REF", Fit::Number, true},
               {"ID", Fit::Cut},
               {"WHAT HAPPENED", Fit::Wrap}});
  const Json* last = nullptr;
  for (const Json& event : events) {
    const auto at = [](const Json& it) { return Millis(it.at("at").get<std::int64_t>()); };
    const std::string gap = last != nullptr ? '+' + rough_duration(at(event) - at(*last)) : "";
    table.add({time_of_day(event.at("at")),
               {gap, Tone::Faint},
               text_at(event, "ref"),
               has_one_id ? "" : text_at(event, "id"),
               {text_at(event, "text"), tone_of_event(text_at(event, "kind"))}});
    last = &event;
  }
  return table.text(screen);
}

std::string reach_of_history(const Json& since) {
  if (since.is_null()) return "the broker remembers no events: its history starts with the broker";
  return "the broker's history goes back to " + full_time(since);
}

}  // namespace

Result<void> trace(Context& context, const TraceOptions& options) {
  Query query;
  add_given(query, "id", options.id);
  add_given(query, "queue", options.queue);
  add_given(query, "ref", options.ref);
  const Result<Json> story = context.api.call({.path = "/api/v1/trace", .query = query});
  KOINE_TRY(story);
  const Json& events = story->at("events");
  const std::string subject =
      options.id.empty() ? fmt::format("message {} of {}", options.ref, in_quotes(options.queue))
                         : in_quotes(options.id);
  if (events.empty()) {
    KOINE_TRY(context.report(*story, ""));
    return Failure{fmt::format("nothing is known of {}; {}", subject,
                               reach_of_history(story->at("history_since")))};
  }
  const Screen& screen = context.screen;
  std::string text = screen.paragraph(
      fmt::format("The story of {}, from {}", subject, full_time(events.front().at("at"))),
      Tone::Strong);
  text += timeline(screen, events);
  if (story->at("is_cut") == true) text += "\nThere are more events than these.\n";
  return context.report(*story, text);
}

}  // namespace koine::operate
