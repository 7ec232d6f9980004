#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace koine::bmq {

inline constexpr std::size_t queue_name_size_max = 64;

/// `bmq://DOMAIN[.~TIER]/QUEUE[?id=APP]`
struct Uri {
  std::string domain;
  std::string tier;
  std::string queue;
  std::string app_id;

  /// Without the app id: what identifies the queue.
  [[nodiscard]] std::string canonical() const;
  [[nodiscard]] std::string text() const;

  bool operator==(const Uri&) const = default;
};

/// Whether `text` may be a domain, a queue or an app id, whatever its length.
[[nodiscard]] bool is_uri_name(std::string_view text);

/// A failure says what is wrong, and does not repeat `text`.
Result<Uri> parse_uri(std::string_view text);

}  // namespace koine::bmq
