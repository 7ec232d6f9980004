#include "core/partitioning.h"

#include <boost/endian/conversion.hpp>

namespace koine {
namespace {

constexpr std::uint8_t normal_priority_max = 4;

/// MurmurHash2 with the seed that log clients use, so that a key has one partition whoever chooses.
std::uint32_t partition_hash_of(ByteView key) {
  constexpr std::uint32_t factor = 0x5bd1e995;
  std::uint32_t hash = 0x9747b28c ^ static_cast<std::uint32_t>(key.size());
  for (; key.size() >= 4; key.remove_prefix(4)) {
    const std::uint32_t word =
        boost::endian::endian_reverse(load_big_endian<std::uint32_t>(key.data())) * factor;
    hash = (hash * factor) ^ ((word ^ (word >> 24U)) * factor);
  }
  for (std::size_t index = 0; index < key.size(); ++index) {
    hash ^= std::uint32_t{static_cast<std::uint8_t>(key[index])} << (8 * index);
  }
  if (!key.empty()) hash *= factor;
  hash = (hash ^ (hash >> 13U)) * factor;
  return (hash ^ (hash >> 15U)) & INT32_MAX;
}

}  // namespace

Partition& choose_partition(Queue& queue, const StoredMessage& message) {
  const std::size_t last = queue.partitions.size() - 1;
  if (last == 0) return queue.partitions.front();
  switch (queue.spec.order) {
    case PartitionOrder::RoundRobin:
    case PartitionOrder::ByKey: break;
    case PartitionOrder::Priority:
      return queue.partitions[std::min<std::size_t>(message.priority, last)];
    case PartitionOrder::TwoToOne:
      return queue.partitions[message.priority > normal_priority_max ? last : 0];
  }
  if (message.partition && *message.partition <= last) return queue.partitions[*message.partition];
  const std::size_t number = message.ordering_key.empty() ? queue.next_partition++
                                                          : partition_hash_of(message.ordering_key);
  return queue.partitions[number % queue.partitions.size()];
}

}  // namespace koine
