#include "doors/redis/call.h"

namespace koine::redis {

Outcome Call::block_on_keys(Arguments names, Millis timeout, Arguments request) {
  if (names.size() > Blocker::key_count_max) return Refusal("ERR too many keys to wait for");
  if (!session_.blocker.is_in_line()) {
    for (const ByteView name : names) session_.blocker.await_key(name);
  }
  session_.blocker.block(command_, request.empty() ? arguments_ : request, timeout);
  has_blocked_ = true;
  return {};
}

}  // namespace koine::redis
