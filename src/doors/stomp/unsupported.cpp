#include "doors/stomp/unsupported.h"

namespace koine::stomp {
namespace {

/// Empty if the header asks for nothing that is missing.
std::string_view missing_feature(Command command, std::string_view name, std::string_view value) {
  if (command == Command::Send) {
    const bool repeats = name.starts_with("AMQ_SCHEDULED_") && name != "AMQ_SCHEDULED_DELAY" &&
                         name != "AMQ_SCHEDULED_TIME";
    return repeats && value != "0" ? "repeated deliveries" : "";
  }
  if (name == "x-stream-filter" || name == "x-stream-match-unfiltered") return "stream filters";
  if (name == "no-local" && value != "false") return "no-local subscriptions";
  if (name == "browser" && value != "false") return "queue browsers";
  return "";
}

}  // namespace

Handled refuse_unsupported(const Frame& frame) {
  for (const auto& [name, value] : frame.headers) {
    const std::string_view feature = missing_feature(frame.command, name, trimmed(value));
    if (!feature.empty()) {
      return Refusal{std::string(feature) + " are not supported (header " + in_quotes(name) + ")"};
    }
  }
  return {};
}

}  // namespace koine::stomp
