#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/result.h"

namespace koine::pulsar {

inline constexpr std::string_view default_namespace = "public/default";

/// The queue that a topic's name, short or full, stands for. A failure is static text.
[[nodiscard]] Result<std::string, std::string_view> queue_of_topic(std::string_view topic);

/// `tenant/namespace`. Nothing for a queue whose name fits none.
[[nodiscard]] std::optional<std::string_view> namespace_of(std::string_view queue);
[[nodiscard]] std::string topic_of_queue(std::string_view queue,
                                         std::optional<std::uint32_t> partition = std::nullopt);

/// The partition that Pulsar's clients choose by default for a key, which must be UTF-8.
[[nodiscard]] std::uint32_t partition_for(std::string_view key, std::uint32_t partition_count);

struct PartitionName {
  std::string_view queue;
  std::uint32_t partition = 0;
};

/// Reads `<queue>-partition-<number>`.
[[nodiscard]] std::optional<PartitionName> split_partition(std::string_view name);

}  // namespace koine::pulsar
