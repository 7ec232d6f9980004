#include "tools/shell/settings.h"

#include <fmt/core.h>
#include <strings.h>

#include "filter/filter.h"
#include "tools/shell/text.h"

namespace koine::shell {

Result<QueueFlags> parse_flags(std::string_view text) {
  QueueFlags flags;
  std::string unknown;
  for (const std::string_view piece : split(text, ',')) {
    const std::string word(trimmed(piece));
    if (::strcasecmp(word.c_str(), "read") == 0) {
      flags.read = true;
    } else if (::strcasecmp(word.c_str(), "write") == 0) {
      flags.write = true;
    } else if (::strcasecmp(word.c_str(), "ack") == 0) {
      flags.ack = true;
    } else if (!word.empty()) {
      unknown += (unknown.empty() ? "" : ",") + word;
    }
  }
  if (unknown.empty()) return flags;
  return Failure{fmt::format("Invalid flag(s) '{}': the flags are read, write and ack", unknown)};
}

Result<void> check_subscriptions(const std::vector<Subscription>& subscriptions) {
  for (const Subscription& subscription : subscriptions) {
    const Result<Filter> filter =
        Filter::compile({FilterLanguage::Expression, subscription.expression});
    if (filter) continue;
    return Failure{fmt::format("Invalid subscriptions: '{}': {}",
                               excerpt(subscription.expression, 200), filter.error().message)};
  }
  return {};
}

Result<void> check_pace(const Pace& pace) {
  if (pace.message_size * pace.messages_per_event <= posted_size_max) return {};
  return Failure{"an event holds at most 64 MiB: lower the message size or the event size"};
}

}  // namespace koine::shell
