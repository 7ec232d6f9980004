#pragma once

#include <chrono>

#include "sdk/http/client.h"
#include "sdk/transport/url.h"

namespace koine::sdk {

inline constexpr std::chrono::seconds sqs_wait_max{20};
inline constexpr std::chrono::seconds sqs_visibility_max = std::chrono::hours(12);

/// What an `sqs://` URL and the environment say.
struct SqsSettings {
  HttpSettings http;
  /// A queue's URL is this, a slash and its name. If it is empty, the broker is asked.
  std::string prefix;
  /// Every queue is FIFO, whatever its name.
  bool is_fifo = false;
  std::string group_id;
  bool has_content_dedup = false;
  /// The longest that one request waits for a message.
  std::chrono::seconds wait_time = sqs_wait_max;
  /// In seconds. Without it, the queue's own.
  std::optional<std::int64_t> visibility_timeout;
};

[[nodiscard]] Outcome<SqsSettings> read_sqs_settings(const Url& url);

}  // namespace koine::sdk
