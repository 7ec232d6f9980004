#pragma once

#include "doors/pulsar/client.h"

namespace koine::pulsar {

/// That of a topic that this door makes.
inline constexpr Keeping default_keeping{.keep_for = std::chrono::hours(1)};

/// A queue, or one partition of a queue that shows as a partitioned topic.
struct Topic {
  std::string queue;
  std::optional<std::uint32_t> partition;
  Id id = 0;
  /// Of the whole queue, as clients are told: 0 unless it is partitioned.
  std::uint32_t partition_count = 0;

  [[nodiscard]] std::string name() const;
  /// Its partitions, if it is the whole of a partitioned topic. Else itself.
  [[nodiscard]] std::vector<Topic> parts() const;
  /// Fails if the queue has been deleted since, even if another has its name.
  [[nodiscard]] Handled<LogHandle> open(Client& client, std::optional<Right> right) const;
  /// The queue's partitions that it stands for, which are several in a queue with priorities.
  [[nodiscard]] Run lanes(const LogHandle& log) const;
  [[nodiscard]] std::shared_ptr<Room> enter_room(Client& client) const;

  /// The entry is the offset. The ledger is the queue's id and then the partition in four digits,
  /// so that ids go on rising when a topic is deleted and made again.
  [[nodiscard]] MessageId id_of(Place place) const;
  /// A batch's messages have an entry each, so its index counts on from its entry. Nothing for an
  /// id that no message of this queue has.
  [[nodiscard]] std::optional<Place> place_of(const MessageId& message) const;
};

enum class IfMissing : std::uint8_t { Fail, Create };

[[nodiscard]] Handled<std::string> queue_named(std::string_view topic);
[[nodiscard]] Handled<Topic> find_topic(Client& client, std::string_view name,
                                        std::optional<Right> right,
                                        IfMissing if_missing = IfMissing::Fail);
/// With a `partition_count` of 0, a plain one.
Handled<> create_topic(Client& client, std::string_view queue, std::uint32_t partition_count);
/// Shows the topics that the user has any right on, a partitioned one as a whole.
void for_each_topic(Client& client,
                    const std::function<void(std::string_view name_space, const Topic&)>& visit);
/// Sorted, with each partition as a topic of its own.
[[nodiscard]] std::vector<std::string> topics_in(Client& client, std::string_view name_space);

}  // namespace koine::pulsar
