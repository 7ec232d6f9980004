#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "core/quota.h"
#include "filter/filter.h"

namespace koine::bmq {

struct Uri;

/// Its queues are those of the other doors, under their bare names.
inline constexpr std::string_view shared_domain = "koine";
/// With a tier and a queue's name, it must still fit the name of a queue.
inline constexpr std::size_t domain_name_size_max = 128;

enum class Mode : std::uint8_t { Priority, FanOut, Broadcast };

/// What all the queues of one domain have in common.
struct Domain {
  Mode mode = Mode::Priority;
  /// Of fan-out.
  std::vector<std::string> app_ids;
  /// An app gets only what its filter takes. The one app of the other modes has an empty id.
  std::map<std::string, Filter, std::less<>> subscriptions;
  QuotaLimits queue_quota;
  QuotaLimits domain_quota;
  std::optional<Millis> message_ttl;
  std::optional<std::uint32_t> attempts;
  Millis deduplication_time = std::chrono::minutes(5);
  /// Of each queue.
  std::size_t readers_max = SIZE_MAX;
  std::size_t writers_max = SIZE_MAX;

  [[nodiscard]] Filter subscription_of(std::string_view app_id) const;
};

using Domains = std::map<std::string, Domain, std::less<>>;

/// Those that need no configuration.
[[nodiscard]] Domains stock_domains();

/// The name that all doors know the queue by.
[[nodiscard]] std::string queue_name_of(const Uri& uri);
/// The reverse. It need not be a domain that exists.
[[nodiscard]] std::string_view domain_name_of(std::string_view queue);

}  // namespace koine::bmq
