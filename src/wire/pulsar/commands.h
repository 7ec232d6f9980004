#pragma once

#include "wire/pulsar/metadata.h"

// The commands of the binary protocol, with the fields that Koine uses. A command is field `type`
// of the frame's BaseCommand.

namespace koine::pulsar {

inline constexpr std::int32_t protocol_version = 20;

enum class ServerError : std::uint8_t {
  Unknown = 0,
  MetadataStore = 1,
  Persistence = 2,
  Authentication = 3,
  Authorization = 4,
  ConsumerBusy = 5,
  NotReady = 6,
  HeldByQuota = 7,
  QuotaExceeded = 8,
  Checksum = 9,
  TopicNotFound = 11,
  SubscriptionNotFound = 12,
  ConsumerNotFound = 13,
  TooManyRequests = 14,
  ProducerBusy = 16,
  IncompatibleSchema = 18,
  NotAllowed = 22,
  ProducerFenced = 25,
};

// A peer may send other numbers than these.
enum class SubscriptionType : std::uint8_t { Exclusive, Shared, Failover, KeyShared };
enum class AccessMode : std::uint8_t { Shared, Exclusive, WaitForExclusive, ExclusiveWithFencing };

struct MessageId {
  std::int64_t ledger = 0;
  std::int64_t entry = 0;
  std::optional<std::int32_t> partition;
  std::optional<std::int32_t> batch_index;
  /// A bit for each message of a batch that is still unacknowledged.
  std::vector<std::uint64_t> ack_set;
  void fields(auto& io) {
    io(1, ledger);
    io(2, entry);
    io(3, partition);
    io(4, batch_index);
    io(5, ack_set);
  }
};

struct Schema {
  ByteView name;
  ByteView definition;
  std::int32_t kind = 0;
  std::vector<KeyValue> properties;
  void fields(auto& io) {
    io(1, name);
    io(3, definition);
    io(4, kind);
    io(5, properties);
  }
};

struct Connect {
  static constexpr std::uint32_t type = 2;
  ByteView client_version;
  ByteView auth_data;
  std::int32_t version = 0;
  ByteView auth_method;
  /// The `host:port` that a proxy is to pass the connection on to.
  std::optional<ByteView> proxy_to;
  void fields(auto& io) {
    io(1, client_version);
    io(3, auth_data);
    io(4, version);
    io(5, auth_method);
    io(6, proxy_to);
  }
};

struct Features {
  bool asks_for_partitions_without_creating = true;
  void fields(auto& io) { io(5, asks_for_partitions_without_creating); }
};

struct Connected {
  static constexpr std::uint32_t type = 3;
  ByteView server_version;
  std::int32_t version = 0;
  std::int32_t message_size_max = 0;
  Features features;
  void fields(auto& io) {
    io(1, server_version);
    io(2, version);
    io(3, message_size_max);
    io(4, features);
  }
};

struct Ping {
  static constexpr std::uint32_t type = 18;
  void fields(auto&) {}
};

struct Pong {
  static constexpr std::uint32_t type = 19;
  void fields(auto&) {}
};

struct Success {
  static constexpr std::uint32_t type = 13;
  std::uint64_t request_id = 0;
  void fields(auto& io) { io(1, request_id); }
};

struct RequestError {
  static constexpr std::uint32_t type = 14;
  std::uint64_t request_id = 0;
  ServerError error{};
  ByteView message;
  void fields(auto& io) {
    io(1, request_id);
    io(2, error);
    io(3, message);
  }
};

// Topics.

struct AskPartitions {
  static constexpr std::uint32_t type = 21;
  ByteView topic;
  std::uint64_t request_id = 0;
  bool may_be_created = true;
  void fields(auto& io) {
    io(1, topic);
    io(2, request_id);
    io(6, may_be_created);
  }
};

struct Partitions {
  static constexpr std::uint32_t type = 22;
  /// 0 for a plain topic.
  std::uint32_t count = 0;
  std::uint64_t request_id = 0;
  bool has_failed = false;
  std::optional<ServerError> error;
  std::optional<ByteView> message;
  void fields(auto& io) {
    io(1, count);
    io(2, request_id);
    io(3, has_failed);
    io(4, error);
    io(5, message);
  }
};

struct Lookup {
  static constexpr std::uint32_t type = 23;
  ByteView topic;
  std::uint64_t request_id = 0;
  /// As the redirect said.
  bool is_authoritative = false;
  void fields(auto& io) {
    io(1, topic);
    io(2, request_id);
    io(3, is_authoritative);
  }
};

struct LookupResult {
  static constexpr std::uint32_t type = 24;
  static constexpr std::uint8_t redirect = 0;
  static constexpr std::uint8_t connect = 1;
  static constexpr std::uint8_t failed = 2;
  std::uint64_t request_id = 0;
  std::uint8_t response = connect;
  std::optional<ByteView> url;
  std::optional<ByteView> tls_url;
  std::optional<ServerError> error;
  std::optional<ByteView> message;
  bool is_authoritative = true;
  /// The client is to go on using the address that it has.
  bool is_behind_service_url = true;
  void fields(auto& io) {
    io(4, request_id);
    io(3, response);
    io(1, url);
    io(2, tls_url);
    io(6, error);
    io(7, message);
    io(5, is_authoritative);
    io(8, is_behind_service_url);
  }
};

struct AskTopics {
  static constexpr std::uint32_t type = 32;
  static constexpr std::uint8_t non_persistent = 1;
  std::uint64_t request_id = 0;
  ByteView name_space;
  std::uint8_t mode = 0;
  void fields(auto& io) {
    io(1, request_id);
    io(2, name_space);
    io(3, mode);
  }
};

struct TopicList {
  static constexpr std::uint32_t type = 33;
  std::uint64_t request_id = 0;
  std::vector<ByteView> topics;
  void fields(auto& io) {
    io(1, request_id);
    io(2, topics);
  }
};

struct AskSchema {
  static constexpr std::uint32_t type = 34;
  std::uint64_t request_id = 0;
  ByteView topic;
  std::optional<ByteView> version;
  void fields(auto& io) {
    io(1, request_id);
    io(2, topic);
    io(3, version);
  }
};

struct SchemaResult {
  static constexpr std::uint32_t type = 35;
  std::uint64_t request_id = 0;
  std::optional<ServerError> error;
  std::optional<ByteView> message;
  std::optional<Schema> schema;
  std::optional<ByteView> version;
  void fields(auto& io) {
    io(1, request_id);
    io(2, error);
    io(3, message);
    io(4, schema);
    io(5, version);
  }
};

struct AddSchema {
  static constexpr std::uint32_t type = 39;
  std::uint64_t request_id = 0;
  ByteView topic;
  Schema schema;
  void fields(auto& io) {
    io(1, request_id);
    io(2, topic);
    io(3, schema);
  }
};

struct SchemaAdded {
  static constexpr std::uint32_t type = 40;
  std::uint64_t request_id = 0;
  std::optional<ServerError> error;
  std::optional<ByteView> message;
  std::optional<ByteView> version;
  void fields(auto& io) {
    io(1, request_id);
    io(2, error);
    io(3, message);
    io(4, version);
  }
};

// Producers.

struct OpenProducer {
  static constexpr std::uint32_t type = 5;
  ByteView topic;
  std::uint64_t producer_id = 0;
  std::uint64_t request_id = 0;
  ByteView name;
  std::optional<Schema> schema;
  bool is_name_chosen = true;
  AccessMode mode = AccessMode::Shared;
  std::optional<std::uint64_t> topic_epoch;
  ByteView initial_subscription;
  void fields(auto& io) {
    io(1, topic);
    io(2, producer_id);
    io(3, request_id);
    io(4, name);
    io(7, schema);
    io(9, is_name_chosen);
    io(10, mode);
    io(11, topic_epoch);
    io(13, initial_subscription);
  }
};

struct ProducerOpened {
  static constexpr std::uint32_t type = 17;
  std::uint64_t request_id = 0;
  ByteView name;
  ByteView schema_version;
  std::optional<std::uint64_t> topic_epoch;
  bool is_ready = true;
  std::int64_t last_sequence_id = -1;
  void fields(auto& io) {
    io(1, request_id);
    io(2, name);
    io(4, schema_version);
    io(5, topic_epoch);
    io(6, is_ready);
    io(3, last_sequence_id);
  }
};

struct Send {
  static constexpr std::uint32_t type = 6;
  std::uint64_t producer_id = 0;
  std::uint64_t sequence_id = 0;
  std::optional<std::uint64_t> transaction;
  std::uint64_t highest_sequence_id = 0;
  std::optional<bool> is_chunk;
  void fields(auto& io) {
    io(1, producer_id);
    io(2, sequence_id);
    io(4, transaction);
    io(6, highest_sequence_id);
    io(7, is_chunk);
  }
};

struct SendReceipt {
  static constexpr std::uint32_t type = 7;
  std::uint64_t producer_id = 0;
  std::uint64_t sequence_id = 0;
  MessageId id;
  std::uint64_t highest_sequence_id = 0;
  void fields(auto& io) {
    io(1, producer_id);
    io(2, sequence_id);
    io(3, id);
    io(4, highest_sequence_id);
  }
};

struct SendError {
  static constexpr std::uint32_t type = 8;
  std::uint64_t producer_id = 0;
  std::uint64_t sequence_id = 0;
  ServerError error{};
  ByteView message;
  void fields(auto& io) {
    io(1, producer_id);
    io(2, sequence_id);
    io(3, error);
    io(4, message);
  }
};

/// From either side.
struct CloseProducer {
  static constexpr std::uint32_t type = 15;
  std::uint64_t producer_id = 0;
  std::uint64_t request_id = 0;
  void fields(auto& io) {
    io(1, producer_id);
    io(2, request_id);
  }
};

// Consumers.

struct KeySharing {
  bool is_sticky = false;
  void fields(auto& io) { io(1, is_sticky); }
};

struct Subscribe {
  static constexpr std::uint32_t type = 4;
  ByteView topic;
  ByteView subscription;
  SubscriptionType kind = SubscriptionType::Exclusive;
  std::uint64_t consumer_id = 0;
  std::uint64_t request_id = 0;
  ByteView name;
  std::int32_t priority_level = 0;
  bool is_durable = true;
  std::optional<MessageId> start;
  std::optional<Schema> schema;
  bool starts_at_earliest = false;
  bool may_create_topic = true;
  std::uint64_t rollback_seconds = 0;
  std::optional<KeySharing> key_sharing;
  std::optional<std::uint64_t> epoch;
  void fields(auto& io) {
    io(1, topic);
    io(2, subscription);
    io(3, kind);
    io(4, consumer_id);
    io(5, request_id);
    io(6, name);
    io(7, priority_level);
    io(8, is_durable);
    io(9, start);
    io(12, schema);
    io(13, starts_at_earliest);
    io(15, may_create_topic);
    io(16, rollback_seconds);
    io(17, key_sharing);
    io(19, epoch);
  }
};

struct Flow {
  static constexpr std::uint32_t type = 11;
  std::uint64_t consumer_id = 0;
  std::uint32_t permits = 0;
  void fields(auto& io) {
    io(1, consumer_id);
    io(2, permits);
  }
};

struct Deliver {
  static constexpr std::uint32_t type = 9;
  std::uint64_t consumer_id = 0;
  MessageId id;
  std::uint32_t redelivery_count = 0;
  std::optional<std::uint64_t> epoch;
  /// As in `MessageId`. Empty if none of the batch has been acknowledged.
  std::vector<std::uint64_t> ack_set;
  void fields(auto& io) {
    io(1, consumer_id);
    io(2, id);
    io(3, redelivery_count);
    io(4, ack_set);
    io(5, epoch);
  }
};

struct Ack {
  static constexpr std::uint32_t type = 10;
  std::uint64_t consumer_id = 0;
  bool is_cumulative = false;
  std::vector<MessageId> ids;
  std::optional<std::uint64_t> transaction;
  std::optional<std::uint64_t> request_id;
  void fields(auto& io) {
    io(1, consumer_id);
    io(2, is_cumulative);
    io(3, ids);
    io(6, transaction);
    io(8, request_id);
  }
};

struct AckResult {
  static constexpr std::uint32_t type = 38;
  std::uint64_t consumer_id = 0;
  std::uint64_t request_id = 0;
  std::optional<ServerError> error;
  std::optional<ByteView> message;
  void fields(auto& io) {
    io(1, consumer_id);
    io(6, request_id);
    io(4, error);
    io(5, message);
  }
};

struct Redeliver {
  static constexpr std::uint32_t type = 20;
  std::uint64_t consumer_id = 0;
  /// None for all.
  std::vector<MessageId> ids;
  std::optional<std::uint64_t> epoch;
  void fields(auto& io) {
    io(1, consumer_id);
    io(2, ids);
    io(3, epoch);
  }
};

struct Seek {
  static constexpr std::uint32_t type = 28;
  std::uint64_t consumer_id = 0;
  std::uint64_t request_id = 0;
  std::optional<MessageId> id;
  std::optional<std::int64_t> publish_time;
  void fields(auto& io) {
    io(1, consumer_id);
    io(2, request_id);
    io(3, id);
    io(4, publish_time);
  }
};

struct AskLastId {
  static constexpr std::uint32_t type = 29;
  std::uint64_t consumer_id = 0;
  std::uint64_t request_id = 0;
  void fields(auto& io) {
    io(1, consumer_id);
    io(2, request_id);
  }
};

struct LastId {
  static constexpr std::uint32_t type = 30;
  MessageId id;
  std::uint64_t request_id = 0;
  MessageId settled_up_to;
  void fields(auto& io) {
    io(1, id);
    io(2, request_id);
    io(3, settled_up_to);
  }
};

struct AskConsumerStats {
  static constexpr std::uint32_t type = 25;
  std::uint64_t request_id = 0;
  std::uint64_t consumer_id = 0;
  void fields(auto& io) {
    io(1, request_id);
    io(4, consumer_id);
  }
};

struct ConsumerStats {
  static constexpr std::uint32_t type = 26;
  std::uint64_t request_id = 0;
  ByteView name;
  std::uint64_t permits = 0;
  std::uint64_t unacknowledged_count = 0;
  ByteView kind;
  std::uint64_t backlog = 0;
  void fields(auto& io) {
    io(1, request_id);
    io(7, name);
    io(8, permits);
    io(9, unacknowledged_count);
    io(13, kind);
    io(15, backlog);
  }
};

struct ActiveChange {
  static constexpr std::uint32_t type = 31;
  std::uint64_t consumer_id = 0;
  bool is_active = false;
  void fields(auto& io) {
    io(1, consumer_id);
    io(2, is_active);
  }
};

struct Unsubscribe {
  static constexpr std::uint32_t type = 12;
  std::uint64_t consumer_id = 0;
  std::uint64_t request_id = 0;
  bool is_forced = false;
  void fields(auto& io) {
    io(1, consumer_id);
    io(2, request_id);
    io(3, is_forced);
  }
};

/// From either side.
struct CloseConsumer {
  static constexpr std::uint32_t type = 16;
  std::uint64_t consumer_id = 0;
  std::uint64_t request_id = 0;
  void fields(auto& io) {
    io(1, consumer_id);
    io(2, request_id);
  }
};

/// How the commands of transactions and of topic watchers start.
struct Unsupported {
  std::uint64_t request_id = 0;
  void fields(auto& io) { io(1, request_id); }
};

}  // namespace koine::pulsar
