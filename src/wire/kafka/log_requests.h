#pragma once

#include "wire/kafka/fields.h"

// Writing to partitions and reading from them.

namespace koine::kafka {

struct ProduceRequest {
  static constexpr Api api{0, 3, 8};
  struct Partition {
    std::int32_t index = 0;
    Bytes records;
    void fields(auto& io) { io(index, records); }
  };
  std::optional<std::string_view> transactional_id;
  std::int16_t acks = -1;
  std::int32_t timeout_ms = 0;
  Topics<Partition> topics;
  void fields(auto& io) { io(transactional_id, acks, timeout_ms, topics); }
};

struct ProduceResponse {
  struct Partition {
    std::int32_t index = 0;
    ErrorCode error{};
    std::int64_t base_offset = -1;
    std::int64_t append_time = -1;
    std::int64_t log_start = -1;
    std::optional<std::string_view> message;
    NoItems record_errors;
    void fields(auto& io) {
      io(index, error, base_offset, append_time);
      io.since(5, log_start);
      io.since(8, record_errors, message);
    }
  };
  Topics<Partition> topics;
  NoThrottle throttle;
  void fields(auto& io) { io(topics, throttle); }
};

struct FetchRequest {
  static constexpr Api api{1, 4, 11};
  struct Partition {
    std::int32_t index = 0;
    std::int64_t offset = 0;
    std::int32_t max_bytes = 0;
    NoLeaderEpoch leader_epoch;
    std::int64_t followers_log_start = -1;
    void fields(auto& io) {
      io(index);
      io.since(9, leader_epoch);
      io(offset);
      io.since(5, followers_log_start);
      io(max_bytes);
    }
  };
  std::int32_t max_wait_ms = 0;
  std::int32_t min_bytes = 0;
  std::int32_t max_bytes = 0;
  Topics<Partition> topics;
  std::int32_t session_id = 0;
  std::int32_t session_epoch = -1;
  std::int32_t replica_id = -1;
  std::int8_t isolation_level = 0;
  Topics<std::int32_t> forgotten;
  std::string_view rack;
  void fields(auto& io) {
    io(replica_id, max_wait_ms, min_bytes, max_bytes, isolation_level);
    io.since(7, session_id, session_epoch);
    io(topics);
    io.since(7, forgotten);
    io.since(11, rack);
  }
};

/// The broker writes the two heads by themselves, so that records go straight to its output.
struct FetchResponse {
  struct Head {
    ErrorCode error{};
    NoThrottle throttle;
    Fixed<std::int32_t, 0> session_id;
    void fields(auto& io) {
      io(throttle);
      io.since(7, error, session_id);
    }
  };
  struct PartitionHead {
    std::int32_t index = 0;
    ErrorCode error{};
    std::int64_t high_watermark = -1;
    std::int64_t last_stable_offset = -1;
    std::int64_t log_start = -1;
    NoItems aborted_transactions;
    Fixed<std::int32_t, -1> preferred_replica;
    void fields(auto& io) {
      io(index, error, high_watermark, last_stable_offset);
      io.since(5, log_start);
      io(aborted_transactions);
      io.since(11, preferred_replica);
    }
  };
  struct Partition {
    PartitionHead head;
    Bytes records;
    void fields(auto& io) { io(head, records); }
  };
  Head head;
  Topics<Partition> topics;
  void fields(auto& io) { io(head, topics); }
};

struct ListOffsetsRequest {
  static constexpr Api api{2, 1, 5};
  static constexpr std::int64_t latest = -1;
  static constexpr std::int64_t earliest = -2;
  struct Partition {
    std::int32_t index = 0;
    std::int64_t timestamp = 0;
    NoLeaderEpoch leader_epoch;
    void fields(auto& io) {
      io(index);
      io.since(4, leader_epoch);
      io(timestamp);
    }
  };
  Topics<Partition> topics;
  std::int32_t replica_id = -1;
  std::int8_t isolation_level = 0;
  void fields(auto& io) {
    io(replica_id);
    io.since(2, isolation_level);
    io(topics);
  }
};

struct ListOffsetsResponse {
  struct Partition {
    std::int32_t index = 0;
    ErrorCode error{};
    std::int64_t timestamp = -1;
    std::int64_t offset = -1;
    NoLeaderEpoch leader_epoch;
    void fields(auto& io) {
      io(index, error, timestamp, offset);
      io.since(4, leader_epoch);
    }
  };
  Topics<Partition> topics;
  NoThrottle throttle;
  void fields(auto& io) {
    io.since(2, throttle);
    io(topics);
  }
};

struct DeleteRecordsRequest {
  static constexpr Api api{21, 0, 1};
  static constexpr std::int64_t all = -1;
  struct Partition {
    std::int32_t index = 0;
    std::int64_t offset = 0;
    void fields(auto& io) { io(index, offset); }
  };
  Topics<Partition> topics;
  std::int32_t timeout_ms = 0;
  void fields(auto& io) { io(topics, timeout_ms); }
};

struct DeleteRecordsResponse {
  struct Partition {
    std::int32_t index = 0;
    std::int64_t low_watermark = -1;
    ErrorCode error{};
    void fields(auto& io) { io(index, low_watermark, error); }
  };
  Topics<Partition> topics;
  NoThrottle throttle;
  void fields(auto& io) { io(throttle, topics); }
};

struct InitProducerIdRequest {
  static constexpr Api api{22, 0, 1};
  std::optional<std::string_view> transactional_id;
  std::int32_t timeout_ms = 0;
  void fields(auto& io) { io(transactional_id, timeout_ms); }
};

struct InitProducerIdResponse {
  ErrorCode error{};
  std::int64_t producer_id = -1;
  std::int16_t epoch = -1;
  NoThrottle throttle;
  void fields(auto& io) { io(throttle, error, producer_id, epoch); }
};

}  // namespace koine::kafka
