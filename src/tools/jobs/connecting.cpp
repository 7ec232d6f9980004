#include "tools/jobs/connecting.h"

#include "sdk/schemes.h"
#include "tools/jobs/commands.h"

namespace koine::jobs {

std::string fault_in_url(const std::string& url) {
  const sdk::Outcome<sdk::Url> parsed = sdk::parse_broker_url(url);
  if (!parsed) return parsed.error().message;
  return parsed->scheme == "memory" ? "memory:// would lose its messages when this command ends"
                                    : "";
}

Result<sdk::Connection> connect(const std::string& url, bool must_keep) {
  Result<sdk::Url> parsed = worded(sdk::parse_broker_url(url));
  KOINE_TRY(parsed);
  if (must_keep && parsed->scheme == "pulsar")
    parsed->options.try_emplace("ensure_subscription", "1");
  return worded(sdk::Connection::open(std::move(*parsed), sdk::reconnect_for_usual));
}

}  // namespace koine::jobs
