#include "server/host_set.h"

#include <fmt/core.h>

#include "doors/amqp09/door.h"
#include "doors/redis/laravel.h"

namespace koine {

HostOptions options_for(const std::string& host, const Config& config,
                        std::shared_ptr<const Policies> policies) {
  if (host == catalog_host) return {.limits{.cache_size = mebibyte, .history_size = 0}};
  return {host, config.host_limits, amqp09::builtin_exchanges(), std::move(policies),
          redis::laravel_tokens()};
}

std::string describe_host(const std::string& host) {
  return host == catalog_host ? "the journal of users and policies"
                              : fmt::format("virtual host '{}'", host);
}

}  // namespace koine
