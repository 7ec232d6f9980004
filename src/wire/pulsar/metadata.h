#pragma once

#include "wire/pulsar/protobuf.h"

namespace koine::pulsar {

/// A peer may send other numbers.
enum class Compression : std::uint8_t { None, Lz4, Zlib, Zstd, Snappy };

struct KeyValue {
  ByteView key;
  ByteView value;
  void fields(auto& io) {
    io(1, key);
    io(2, value);
  }
};

/// Of a message, a batch or a chunk. It is also the head of a stored message.
struct Metadata {
  ByteView producer_name;
  std::uint64_t sequence_id = 0;
  std::uint64_t publish_time = 0;
  std::vector<KeyValue> properties;
  std::optional<ByteView> replicated_from;
  std::optional<ByteView> partition_key;
  std::vector<ByteView> replicate_to;
  std::optional<Compression> compression;
  std::optional<std::uint32_t> uncompressed_size;
  /// Set in a batch, even of one.
  std::optional<std::int32_t> batch_size;
  std::optional<std::uint64_t> event_time;
  std::vector<ByteView> encryption_keys;
  std::optional<ByteView> encryption_algorithm;
  std::optional<ByteView> encryption_parameter;
  std::optional<ByteView> schema_version;
  std::optional<bool> is_key_base64;
  std::optional<ByteView> ordering_key;
  std::optional<std::int64_t> deliver_at;
  std::optional<std::uint64_t> transaction;
  std::optional<bool> is_null;
  std::optional<ByteView> uuid;
  std::optional<std::int32_t> chunk_count;
  std::optional<std::int32_t> whole_size;
  std::optional<std::int32_t> chunk_index;
  std::optional<bool> is_key_null;
  std::optional<ByteView> schema_id;
  void fields(auto& io) {
    io(1, producer_name);
    io(2, sequence_id);
    io(3, publish_time);
    io(4, properties);
    io(5, replicated_from);
    io(6, partition_key);
    io(7, replicate_to);
    io(8, compression);
    io(9, uncompressed_size);
    io(11, batch_size);
    io(12, event_time);
    io(13, encryption_keys);
    io(14, encryption_algorithm);
    io(15, encryption_parameter);
    io(16, schema_version);
    io(17, is_key_base64);
    io(18, ordering_key);
    io(19, deliver_at);
    io(22, transaction);
    io(25, is_null);
    io(26, uuid);
    io(27, chunk_count);
    io(28, whole_size);
    io(29, chunk_index);
    io(30, is_key_null);
    io(32, schema_id);
  }
};

/// What each message of a batch has of its own.
struct MemberMetadata {
  std::vector<KeyValue> properties;
  std::optional<ByteView> partition_key;
  std::uint32_t payload_size = 0;
  std::optional<std::uint64_t> event_time;
  std::optional<bool> is_key_base64;
  std::optional<ByteView> ordering_key;
  std::optional<std::uint64_t> sequence_id;
  std::optional<bool> is_null;
  std::optional<bool> is_key_null;
  void fields(auto& io) {
    io(1, properties);
    io(2, partition_key);
    io(3, payload_size);
    io(5, event_time);
    io(6, is_key_base64);
    io(7, ordering_key);
    io(8, sequence_id);
    io(9, is_null);
    io(10, is_key_null);
  }
};

/// As `decode`, but first it empties `metadata`, which keeps its memory.
template <typename AnyMetadata>
[[nodiscard]] bool decode_afresh(ByteView bytes, AnyMetadata& metadata) {
  std::vector<KeyValue> properties = std::move(metadata.properties);
  properties.clear();
  metadata = {.properties = std::move(properties)};
  return decode(bytes, metadata);
}

}  // namespace koine::pulsar
