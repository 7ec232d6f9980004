#pragma once

#include "access/advertised.h"
#include "doors/kafka/coordinator.h"
#include "wire/kafka/record_batch.h"

namespace koine::kafka {

/// The broker is the whole cluster.
inline constexpr std::int32_t node_id = 1;

struct Settings {
  Advertised advertised;
  std::uint32_t default_partitions = 1;
  bool auto_create_topics = true;
};

/// What all Kafka connections share.
struct Commons {
  Settings settings;
  Coordinator coordinator;
  /// See `Forecast`.
  std::size_t forecasts_size = 0;

  // Scratch space, for one request at a time.
  Decompressor decompressor;
  std::vector<NumberedRecord> records;
  Buffer head;
};

}  // namespace koine::kafka
