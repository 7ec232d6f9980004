#include "tools/operate/message_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/base64.h"
#include "base/text.h"
#include "envelope/json_scanner.h"
#include "tools/operate/table.h"
#include "tools/operate/wording.h"

namespace koine::operate {
namespace {

std::string body_of(const Json& message) {
  std::string body = text_at(message, "body");
  if (message.at("body_encoding") == "base64") return decode_base64(body).value_or(body);
  return body;
}

/// An envelope's URN and data, since the starts of envelopes all look alike. The body may be cut.
std::optional<std::string> gist_of_job(std::string_view body) {
  envelope::JsonScanner json(body);
  if (!json.enter_object()) return std::nullopt;
  std::string urn;
  while (const std::optional<std::string_view> name = json.next_name()) {
    const bool is_urn = name == "job";
    const bool is_data = name == "data";
    const envelope::JsonText value = json.value();
    if (is_urn && value.is_string()) urn = value.as_string();
    if (is_data && value.is_object() && !urn.empty()) return fmt::format("{} {}", urn, value.text);
  }
  return std::nullopt;
}

/// Runs of white space become one, so that indented JSON shows more than its first brace.
std::string preview_of(const Json& message) {
  constexpr std::size_t preview_size_max = 200;
  const std::string body = body_of(message);
  const std::optional<std::string> gist = gist_of_job(body);
  std::string preview;
  for (const char byte : gist ? *gist : body) {
    const bool is_space = byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
    if (!is_space || !preview.ends_with(' ')) preview += is_space ? ' ' : byte;
  }
  const bool is_whole =
      preview.size() <= preview_size_max && (gist || message.at("is_cut") == false);
  return is_whole ? preview : fmt::format("{}...", shortened(preview, preview_size_max));
}

Cell state_cell(const Json& message) {
  const std::string state = spaced(text_at(message, "state"));
  if (state == "ready") return state;
  if (state == "in flight") return {state, Tone::Good};
  return {state, state == "retained" ? Tone::Faint : Tone::Warning};
}

std::string death_of(const Json& message) {
  const Json& death = message.at("dead_letter");
  if (death.is_null()) return {};
  return text_at(death, "reason") + " in " + text_at(death, "from");
}

Table facts_of_message(const Json& message) {
  Table facts = list_of_facts();
  add_fact(facts, "Id", text_at(message, "id"));
  add_fact(facts, "Trace id", text_at(message, "trace_id"));
  add_fact(facts, "Stored", full_time(message.at("stored_at")));
  add_fact(facts, "Came in by", text_at(message, "format"));
  add_fact(facts, "Exchange", text_at(message, "exchange"));
  add_fact(facts, "Routing key", text_at(message, "routing_key"));
  add_fact(facts, "Ordering key", text_at(message, "ordering_key"));
  add_fact(facts, "Deliveries", nonzero_at(message, "deliveries"));
  add_fact(facts, "Failures", nonzero_at(message, "failures"));
  add_fact(facts, "Due", full_time(message.at("due_at")));
  add_fact(facts, "Held by", client_label(message.at("holder")));
  if (const Json& death = message.at("dead_letter"); !death.is_null()) {
    add_fact(facts, "Died",
             fmt::format("{} in {}, {}", text_at(death, "reason"),
                         place_label(text_at(death, "from"), text_at(death, "group")),
                         relative_time(death.at("at"))));
    add_fact(facts, "Error", text_at(death, "error"));
  }
  return facts;
}

std::string fields_text(const Screen& screen, std::string_view title, const Json& fields) {
  if (fields.empty()) return {};
  Table table = list_of_facts(4);
  for (const auto& field : fields.items()) {
    table.add({field.key(), field.value().is_null() ? "null" : plain(field.value())});
  }
  return screen.paragraph(title, Tone::Faint, 2) + table.text(screen);
}

/// Not wrapped, so that it can be copied. Its indent keeps it from passing for anything else.
std::string body_text(const Screen& screen, const Json& message) {
  std::string text =
      screen.paragraph(fmt::format("Body, {} byte{}", number_at(message, "body_size"),
                                   message.at("body_size") == 1 ? "" : "s"),
                       Tone::Faint, 2);
  const std::string body = body_of(message);
  for (std::string_view rest = body; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    text += "    " + printable(line) + '\n';
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  if (message.at("is_cut") == true) text += screen.paragraph("It goes on.", Tone::Faint, 2);
  return text;
}

}  // namespace

std::string brief_messages(const Screen& screen, const Json& messages) {
  Table table({{"REF", Fit::Number},
               {"STATE"},
               {"AGE", Fit::Number},
               {"DUE"},
               {"TRIES", Fit::Number},
               {"DIED", Fit::Cut},
               {"ID", Fit::Cut, true},
               {"HELD BY", Fit::Cut, true},
               {"BODY", Fit::Cut}});
  for (const Json& message : messages) {
    table.add({text_at(message, "ref"), state_cell(message), age_of(message.at("stored_at")),
               relative_time(message.at("due_at")), nonzero_at(message, "deliveries"),
               death_of(message), text_at(message, "id"), client_label(message.at("holder")),
               preview_of(message)});
  }
  return table.text(screen);
}

std::string whole_message(const Screen& screen, const Json& message) {
  const Cell state = state_cell(message);
  return screen.painted(printable("Message " + text_at(message, "ref")), Tone::Strong) + ", " +
         screen.painted(state.text, state.tone) + '\n' + facts_of_message(message).text(screen) +
         fields_text(screen, "Properties", message.at("properties")) +
         fields_text(screen, "Headers", message.at("headers")) + body_text(screen, message);
}

}  // namespace koine::operate
