#pragma once

#include "sdk/transport/url.h"

namespace koine::sdk::redis {

/// What the options of a redis:// URL say.
struct Settings {
  bool is_laravel = false;
  std::string prefix;
  /// How long a reservation lasts. Nothing is for ever.
  std::optional<std::chrono::seconds> retry_after;
  /// How many due messages are made ready before one reservation. -1 is all.
  std::int64_t migration_batch_size = 0;
};

[[nodiscard]] Outcome<Settings> read_settings(const Url& url);

}  // namespace koine::sdk::redis
