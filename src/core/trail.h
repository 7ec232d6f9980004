#pragma once

#include <string>
#include <vector>

#include "core/types.h"

namespace koine {

/// The times that one queue gave a message up for one reason. Stored field by field.
struct Death {
  std::string queue;
  DeathReason reason{};
  std::uint64_t count = 1;
  // As they were the first time.
  WallTime time;
  std::string exchange;
  std::vector<std::string> keys;
  std::optional<Millis> time_to_live;
  /// Whether this began the message's history.
  bool is_first = false;
};

/// What the broker keeps beside a message about its routing. Few messages have any.
struct Trail {
  std::vector<std::string> more_keys;
  std::uint32_t hidden_key_count = 0;
  /// Latest first.
  std::vector<Death> deaths;
  /// What its consumers added before it died.
  Table amended_headers;
  /// The one group that gave it up last, and where that had it. Nothing if it never entered.
  std::optional<std::string> last_group;
  std::optional<std::uint32_t> last_partition;

  /// Puts `death` first, or counts it on the entry with its queue and reason.
  void add(Death death);
  /// Whether the message has left `queue` before and no client has had it since, so that
  /// entering it again would loop for ever.
  [[nodiscard]] bool would_loop(std::string_view queue) const;
};

[[nodiscard]] std::string encode_trail(const Trail& trail);
/// Empty bytes give an empty trail.
[[nodiscard]] Trail decode_trail(ByteView bytes);

}  // namespace koine
