#include "doors/stomp/unsupported.h"

#include <algorithm>
#include <array>

namespace koine::stomp {
namespace {

constexpr auto queue_arguments = std::to_array<std::string_view>({
    "x-dead-letter-exchange",
    "x-dead-letter-routing-key",
    "x-expires",
    "x-max-age",
    "x-max-length",
    "x-max-length-bytes",
    "x-max-priority",
    "x-message-ttl",
    "x-overflow",
    "x-queue-type",
});

/// Empty if the header asks for nothing that is missing.
std::string_view missing_feature(Command command, std::string_view name, std::string_view value) {
  if (name.starts_with("x-")) {
    if (name.starts_with("x-stream-")) return "streams";
    const bool is_argument = std::ranges::find(queue_arguments, name) != queue_arguments.end();
    return is_argument ? "queue arguments" : "";
  }
  if (command == Command::Send) {
    const bool schedules = name.starts_with("AMQ_SCHEDULED_") || name == "_AMQ_SCHED_DELIVERY";
    return schedules && value != "0" ? "scheduled deliveries" : "";
  }
  if (name == "selector" && !value.empty()) return "selectors";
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
