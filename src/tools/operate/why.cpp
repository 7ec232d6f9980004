#include "tools/operate/commands.h"
#include "tools/operate/context.h"
#include "tools/operate/table.h"

namespace koine::operate {
namespace {

Cell severity_cell(const Json& finding) {
  const std::string severity = text_at(finding, "severity");
  if (severity == "stuck") return {"Stuck", Tone::Bad};
  return severity == "waiting" ? Cell("Waiting", Tone::Warning) : Cell("Fine", Tone::Good);
}

std::string finding_text(const Screen& screen, const Json& finding) {
  constexpr std::size_t indent = 9;
  const Cell severity = severity_cell(finding);
  std::string text = screen.paragraph(text_at(finding, "text"), Tone::Plain, indent);
  text.replace(0, severity.text.size(), screen.painted(severity.text, severity.tone));
  const std::string advice = text_at(finding, "advice");
  return advice.empty() ? text : text + screen.paragraph(advice, Tone::Strong, indent);
}

}  // namespace

Result<void> why(Context& context, const WhyOptions& options) {
  const Result<Json> answer = context.api.call({.path = queue_path(options.queue, "/why")});
  KOINE_TRY(answer);
  std::string text;
  for (const Json& finding : answer->at("findings")) {
    text += (text.empty() ? "" : "\n") + finding_text(context.screen, finding);
  }
  return context.report(*answer, text);
}

}  // namespace koine::operate
