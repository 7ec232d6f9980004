#pragma once

#include <cstdint>

#include "wire/amqp09/field_types.h"

namespace koine::amqp09 {

/// The class in the upper half and the method in the lower, as they stand on the wire.
using MethodId = std::uint32_t;

[[nodiscard]] constexpr MethodId method_id(std::uint16_t class_id, std::uint16_t method) {
  return (MethodId{class_id} << 16) | method;
}

// Fields stand in wire order: method_codec.h reads and writes them by position.

struct ConnectionStart {
  static constexpr MethodId id = method_id(10, 10);
  std::uint8_t version_major = 0;
  std::uint8_t version_minor = 0;
  RawTable server_properties;
  LongString mechanisms;
  LongString locales;
};

struct ConnectionStartOk {
  static constexpr MethodId id = method_id(10, 11);
  RawTable client_properties;
  ShortString mechanism;
  LongString response;
  ShortString locale;
};

struct ConnectionTune {
  static constexpr MethodId id = method_id(10, 30);
  std::uint16_t channel_max = 0;
  std::uint32_t frame_max = 0;
  std::uint16_t heartbeat_seconds = 0;
};

struct ConnectionTuneOk {
  static constexpr MethodId id = method_id(10, 31);
  std::uint16_t channel_max = 0;
  std::uint32_t frame_max = 0;
  std::uint16_t heartbeat_seconds = 0;
};

struct ConnectionOpen {
  static constexpr MethodId id = method_id(10, 40);
  ShortString virtual_host;
  ShortString capabilities;
  bool insist = false;
};

struct ConnectionOpenOk {
  static constexpr MethodId id = method_id(10, 41);
  ShortString known_hosts;
};

struct ConnectionClose {
  static constexpr MethodId id = method_id(10, 50);
  std::uint16_t reply_code = 0;
  ShortString reply_text;
  MethodId failed_method = 0;
};

struct ConnectionCloseOk {
  static constexpr MethodId id = method_id(10, 51);
};

struct ConnectionBlocked {
  static constexpr MethodId id = method_id(10, 60);
  ShortString reason;
};

struct ConnectionUnblocked {
  static constexpr MethodId id = method_id(10, 61);
};

struct ConnectionUpdateSecret {
  static constexpr MethodId id = method_id(10, 70);
  LongString new_secret;
  ShortString reason;
};

struct ConnectionUpdateSecretOk {
  static constexpr MethodId id = method_id(10, 71);
};

struct ChannelOpen {
  static constexpr MethodId id = method_id(20, 10);
  ShortString out_of_band;
};

struct ChannelOpenOk {
  static constexpr MethodId id = method_id(20, 11);
  LongString channel_id;
};

/// As 0-8 has it.
struct BareChannelOpenOk {
  static constexpr MethodId id = ChannelOpenOk::id;
};

struct ChannelFlow {
  static constexpr MethodId id = method_id(20, 20);
  bool active = false;
};

struct ChannelFlowOk {
  static constexpr MethodId id = method_id(20, 21);
  bool active = false;
};

struct ChannelClose {
  static constexpr MethodId id = method_id(20, 40);
  std::uint16_t reply_code = 0;
  ShortString reply_text;
  MethodId failed_method = 0;
};

struct ChannelCloseOk {
  static constexpr MethodId id = method_id(20, 41);
};

struct AccessRequest {
  static constexpr MethodId id = method_id(30, 10);
  ShortString realm;
  std::uint8_t flags = 0;
};

struct AccessRequestOk {
  static constexpr MethodId id = method_id(30, 11);
  std::uint16_t ticket = 0;
};

struct ExchangeDeclare {
  static constexpr MethodId id = method_id(40, 10);
  std::uint16_t ticket = 0;
  ShortString exchange;
  ShortString type;
  bool passive = false;
  bool durable = false;
  bool auto_delete = false;
  bool internal = false;
  bool no_wait = false;
  RawTable arguments;
};

struct ExchangeDeclareOk {
  static constexpr MethodId id = method_id(40, 11);
};

struct ExchangeDelete {
  static constexpr MethodId id = method_id(40, 20);
  std::uint16_t ticket = 0;
  ShortString exchange;
  bool if_unused = false;
  bool no_wait = false;
};

struct ExchangeDeleteOk {
  static constexpr MethodId id = method_id(40, 21);
};

struct ExchangeBind {
  static constexpr MethodId id = method_id(40, 30);
  std::uint16_t ticket = 0;
  ShortString destination;
  ShortString source;
  ShortString routing_key;
  bool no_wait = false;
  RawTable arguments;
};

struct ExchangeBindOk {
  static constexpr MethodId id = method_id(40, 31);
};

struct ExchangeUnbind {
  static constexpr MethodId id = method_id(40, 40);
  std::uint16_t ticket = 0;
  ShortString destination;
  ShortString source;
  ShortString routing_key;
  bool no_wait = false;
  RawTable arguments;
};

struct ExchangeUnbindOk {
  static constexpr MethodId id = method_id(40, 51);
};

struct QueueDeclare {
  static constexpr MethodId id = method_id(50, 10);
  std::uint16_t ticket = 0;
  ShortString queue;
  bool passive = false;
  bool durable = false;
  bool exclusive = false;
  bool auto_delete = false;
  bool no_wait = false;
  RawTable arguments;
};

struct QueueDeclareOk {
  static constexpr MethodId id = method_id(50, 11);
  ShortString queue;
  std::uint32_t message_count = 0;
  std::uint32_t consumer_count = 0;
};

struct QueueBind {
  static constexpr MethodId id = method_id(50, 20);
  std::uint16_t ticket = 0;
  ShortString queue;
  ShortString exchange;
  ShortString routing_key;
  bool no_wait = false;
  RawTable arguments;
};

struct QueueBindOk {
  static constexpr MethodId id = method_id(50, 21);
};

struct QueuePurge {
  static constexpr MethodId id = method_id(50, 30);
  std::uint16_t ticket = 0;
  ShortString queue;
  bool no_wait = false;
};

struct QueuePurgeOk {
  static constexpr MethodId id = method_id(50, 31);
  std::uint32_t message_count = 0;
};

struct QueueDelete {
  static constexpr MethodId id = method_id(50, 40);
  std::uint16_t ticket = 0;
  ShortString queue;
  bool if_unused = false;
  bool if_empty = false;
  bool no_wait = false;
};

struct QueueDeleteOk {
  static constexpr MethodId id = method_id(50, 41);
  std::uint32_t message_count = 0;
};

struct QueueUnbind {
  static constexpr MethodId id = method_id(50, 50);
  std::uint16_t ticket = 0;
  ShortString queue;
  ShortString exchange;
  ShortString routing_key;
  RawTable arguments;
};

struct QueueUnbindOk {
  static constexpr MethodId id = method_id(50, 51);
};

struct BasicQos {
  static constexpr MethodId id = method_id(60, 10);
  std::uint32_t prefetch_size = 0;
  std::uint16_t prefetch_count = 0;
  bool global = false;
};

struct BasicQosOk {
  static constexpr MethodId id = method_id(60, 11);
};

struct BasicConsume {
  static constexpr MethodId id = method_id(60, 20);
  std::uint16_t ticket = 0;
  ShortString queue;
  ShortString consumer_tag;
  bool no_local = false;
  bool no_ack = false;
  bool exclusive = false;
  bool no_wait = false;
  RawTable arguments;
};

struct BasicConsumeOk {
  static constexpr MethodId id = method_id(60, 21);
  ShortString consumer_tag;
};

struct BasicCancel {
  static constexpr MethodId id = method_id(60, 30);
  ShortString consumer_tag;
  bool no_wait = false;
};

struct BasicCancelOk {
  static constexpr MethodId id = method_id(60, 31);
  ShortString consumer_tag;
};

struct BasicPublish {
  static constexpr MethodId id = method_id(60, 40);
  std::uint16_t ticket = 0;
  ShortString exchange;
  ShortString routing_key;
  bool mandatory = false;
  bool immediate = false;
};

struct BasicReturn {
  static constexpr MethodId id = method_id(60, 50);
  std::uint16_t reply_code = 0;
  ShortString reply_text;
  ShortString exchange;
  ShortString routing_key;
};

struct BasicDeliver {
  static constexpr MethodId id = method_id(60, 60);
  ShortString consumer_tag;
  std::uint64_t delivery_tag = 0;
  bool redelivered = false;
  ShortString exchange;
  ShortString routing_key;
};

struct BasicGet {
  static constexpr MethodId id = method_id(60, 70);
  std::uint16_t ticket = 0;
  ShortString queue;
  bool no_ack = false;
};

struct BasicGetOk {
  static constexpr MethodId id = method_id(60, 71);
  std::uint64_t delivery_tag = 0;
  bool redelivered = false;
  ShortString exchange;
  ShortString routing_key;
  std::uint32_t message_count = 0;
};

struct BasicGetEmpty {
  static constexpr MethodId id = method_id(60, 72);
  ShortString cluster_id;
};

struct BasicAck {
  static constexpr MethodId id = method_id(60, 80);
  std::uint64_t delivery_tag = 0;
  bool multiple = false;
};

struct BasicReject {
  static constexpr MethodId id = method_id(60, 90);
  std::uint64_t delivery_tag = 0;
  bool requeue = false;
};

struct BasicRecoverAsync {
  static constexpr MethodId id = method_id(60, 100);
  bool requeue = false;
};

struct BasicRecover {
  static constexpr MethodId id = method_id(60, 110);
  bool requeue = false;
};

struct BasicRecoverOk {
  static constexpr MethodId id = method_id(60, 111);
};

struct BasicNack {
  static constexpr MethodId id = method_id(60, 120);
  std::uint64_t delivery_tag = 0;
  bool multiple = false;
  bool requeue = false;
};

struct ConfirmSelect {
  static constexpr MethodId id = method_id(85, 10);
  bool no_wait = false;
};

struct ConfirmSelectOk {
  static constexpr MethodId id = method_id(85, 11);
};

struct TxSelect {
  static constexpr MethodId id = method_id(90, 10);
};

struct TxSelectOk {
  static constexpr MethodId id = method_id(90, 11);
};

struct TxCommit {
  static constexpr MethodId id = method_id(90, 20);
};

struct TxCommitOk {
  static constexpr MethodId id = method_id(90, 21);
};

struct TxRollback {
  static constexpr MethodId id = method_id(90, 30);
};

struct TxRollbackOk {
  static constexpr MethodId id = method_id(90, 31);
};

// Qpid's additions.

struct BasicRecoverSync {
  static constexpr MethodId id = method_id(60, 102);
  bool requeue = false;
};

struct BasicRecoverSyncOk {
  static constexpr MethodId id = method_id(60, 101);
};

struct ExchangeBound {
  static constexpr MethodId id = method_id(40, 22);
  ShortString exchange;
  ShortString routing_key;
  ShortString queue;
};

struct ExchangeBoundOk {
  static constexpr MethodId id = method_id(40, 23);
  std::uint16_t reply_code = 0;
  ShortString reply_text;
};

/// On the wire these two have the ids that 0-9-1 gave to `exchange.bind`: see dialect.h.
struct ExchangeQuery {
  static constexpr MethodId id = method_id(40, 1030);
  std::uint16_t ticket = 0;
  ShortString exchange;
};

struct ExchangeQueryOk {
  static constexpr MethodId id = method_id(40, 1031);
  ShortString type;
  bool durable = false;
  bool not_found = false;
  RawTable arguments;
};

struct BindingQuery {
  static constexpr MethodId id = method_id(130, 10);
  std::uint16_t ticket = 0;
  ShortString exchange;
  ShortString queue;
  ShortString routing_key;
  RawTable arguments;
};

struct BindingQueryOk {
  static constexpr MethodId id = method_id(130, 11);
  bool exchange_not_found = false;
  bool queue_not_found = false;
  bool queue_not_matched = false;
  bool key_not_matched = false;
  bool arguments_not_matched = false;
};

}  // namespace koine::amqp09
