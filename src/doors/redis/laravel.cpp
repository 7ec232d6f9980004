#include "doors/redis/laravel.h"

namespace koine::redis {

TokenRule laravel_tokens() {
  const auto list_for = [](std::string_view queue) {
    const bool holds_jobs = queue.starts_with("queues:") && !queue.ends_with(":notify") &&
                            !queue.ends_with(":delayed") && !queue.ends_with(":reserved");
    return holds_jobs ? std::string(queue) + ":notify" : std::string();
  };
  return {list_for, Format::Redis, "1"};
}

}  // namespace koine::redis
