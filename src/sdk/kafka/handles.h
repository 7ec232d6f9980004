#pragma once

#include <librdkafka/rdkafka.h>

#include <memory>

// Owners of librdkafka's objects.

namespace koine::sdk {

template <auto Destroy>
struct KafkaDeleter {
  void operator()(auto* object) const { Destroy(object); }
};

template <typename T, auto Destroy>
using KafkaOwner = std::unique_ptr<T, KafkaDeleter<Destroy>>;

using KafkaConf = KafkaOwner<rd_kafka_conf_t, rd_kafka_conf_destroy>;
using KafkaError = KafkaOwner<rd_kafka_error_t, rd_kafka_error_destroy>;
using KafkaEvent = KafkaOwner<rd_kafka_event_t, rd_kafka_event_destroy>;
using KafkaHeaders = KafkaOwner<rd_kafka_headers_t, rd_kafka_headers_destroy>;
using KafkaMetadata = KafkaOwner<const rd_kafka_metadata_t, rd_kafka_metadata_destroy>;
using KafkaPartitions =
    KafkaOwner<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;
using KafkaQueue = KafkaOwner<rd_kafka_queue_t, rd_kafka_queue_destroy>;
using KafkaTopic = KafkaOwner<rd_kafka_topic_t, rd_kafka_topic_destroy>;

}  // namespace koine::sdk
