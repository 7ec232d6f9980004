#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/time.h"

namespace koine {

struct RedriveSpec {
  /// Without one, each message goes back to the queue where it last died.
  std::optional<std::string> destination;
  /// Without one, as fast as the host can.
  std::optional<std::uint32_t> messages_per_second;
};

enum class RedriveStatus : std::uint8_t { Running, Completed, Cancelled, Failed };

struct RedriveInfo {
  /// Unlike that of any other of its host, even across restarts.
  std::uint64_t id = 0;
  RedriveSpec spec;
  WallTime started_at;
  /// The messages that were ready at the start. No more than this are moved.
  std::uint64_t planned_count = 0;
  std::uint64_t moved_count = 0;
  RedriveStatus status = RedriveStatus::Running;
  /// Why it failed, at a message that is still in the source.
  std::string failure;
};

}  // namespace koine
