#include "tools/jobs/connecting.h"

#include "sdk/schemes.h"
#include "tools/jobs/commands.h"

namespace koine::jobs {

std::string fault_in_url(const std::string& url) {
  const sdk::Outcome<sdk::Url> parsed = sdk::parse_broker_url(url);
  return parsed ? "" : parsed.error().message;
}

Result<sdk::Connection> connect(const std::string& url) {
  Result<sdk::Url> parsed = worded(sdk::parse_broker_url(url));
  KOINE_TRY(parsed);
  return worded(sdk::Connection::open(std::move(*parsed), sdk::reconnect_for_usual));
}

}  // namespace koine::jobs
