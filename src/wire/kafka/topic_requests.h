#pragma once

#include "wire/kafka/fields.h"

// Finding, making and configuring topics.

namespace koine::kafka {

struct Node {
  std::int32_t id = -1;
  std::string_view host;
  std::int32_t port = -1;
  void fields(auto& io) { io(id, host, port); }
};

struct MetadataRequest {
  static constexpr Api api{3, 0, 8};
  /// Null for all. In version 0, so is an empty list.
  std::optional<std::vector<std::string_view>> topics;
  bool may_create = true;
  bool wants_cluster_operations = false;
  bool wants_topic_operations = false;
  void fields(auto& io) {
    io(topics);
    io.since(4, may_create);
    io.since(8, wants_cluster_operations, wants_topic_operations);
  }
};

struct MetadataResponse {
  struct Broker {
    Node node;
    std::optional<std::string_view> rack;
    void fields(auto& io) {
      io(node);
      io.since(1, rack);
    }
  };
  /// Its leader is its one replica.
  struct Partition {
    std::int32_t index = 0;
    std::int32_t leader = 0;
    ErrorCode error{};
    NoLeaderEpoch leader_epoch;
    Fixed<std::int32_t, 1> replica_count;
    NoItems offline_replicas;
    void fields(auto& io) {
      io(error, index, leader);
      io.since(7, leader_epoch);
      io(replica_count, leader, replica_count, leader);
      io.since(5, offline_replicas);
    }
  };
  struct Description {
    ErrorCode error{};
    std::string_view name;
    std::vector<Partition> partitions;
    bool is_internal = false;
    NoOperations operations;
    void fields(auto& io) {
      io(error, name);
      io.since(1, is_internal);
      io(partitions);
      io.since(8, operations);
    }
  };
  std::vector<Broker> brokers;
  std::string_view cluster_id;
  std::int32_t controller_id = -1;
  std::vector<Description> topics;
  NoThrottle throttle;
  NoOperations operations;
  void fields(auto& io) {
    io.since(3, throttle);
    io(brokers);
    io.since(2, cluster_id);
    io.since(1, controller_id);
    io(topics);
    io.since(8, operations);
  }
};

struct ConfigValue {
  std::string_view name;
  std::optional<std::string_view> value;
  void fields(auto& io) { io(name, value); }
};

struct CreateTopicsRequest {
  static constexpr Api api{19, 0, 4};
  struct Assignment {
    std::int32_t partition = 0;
    std::vector<std::int32_t> nodes;
    void fields(auto& io) { io(partition, nodes); }
  };
  struct Creation {
    std::string_view name;
    /// Each is -1 for the default.
    std::int32_t partitions = -1;
    std::int16_t replication_factor = -1;
    std::vector<Assignment> assignments;
    std::vector<ConfigValue> configs;
    void fields(auto& io) { io(name, partitions, replication_factor, assignments, configs); }
  };
  std::vector<Creation> topics;
  std::int32_t timeout_ms = 0;
  bool is_trial = false;
  void fields(auto& io) {
    io(topics, timeout_ms);
    io.since(1, is_trial);
  }
};

struct CreateTopicsResponse {
  struct Outcome {
    std::string_view name;
    ErrorCode error{};
    std::optional<std::string_view> message;
    void fields(auto& io) {
      io(name, error);
      io.since(1, message);
    }
  };
  std::vector<Outcome> topics;
  NoThrottle throttle;
  void fields(auto& io) {
    io.since(2, throttle);
    io(topics);
  }
};

struct NamedResult {
  std::string_view name;
  ErrorCode error{};
  void fields(auto& io) { io(name, error); }
};

struct DeleteTopicsRequest {
  static constexpr Api api{20, 0, 3};
  std::vector<std::string_view> topics;
  std::int32_t timeout_ms = 0;
  void fields(auto& io) { io(topics, timeout_ms); }
};

struct DeleteTopicsResponse {
  std::vector<NamedResult> topics;
  NoThrottle throttle;
  void fields(auto& io) {
    io.since(1, throttle);
    io(topics);
  }
};

struct CreatePartitionsRequest {
  static constexpr Api api{37, 0, 1};
  struct Growth {
    std::string_view name;
    std::int32_t count = 0;
    /// The nodes of each new partition.
    std::optional<std::vector<std::vector<std::int32_t>>> assignments;
    void fields(auto& io) { io(name, count, assignments); }
  };
  std::vector<Growth> topics;
  std::int32_t timeout_ms = 0;
  bool is_trial = false;
  void fields(auto& io) { io(topics, timeout_ms, is_trial); }
};

struct CreatePartitionsResponse {
  struct Outcome {
    std::string_view name;
    ErrorCode error{};
    std::optional<std::string_view> message;
    void fields(auto& io) { io(name, error, message); }
  };
  std::vector<Outcome> topics;
  NoThrottle throttle;
  void fields(auto& io) { io(throttle, topics); }
};

struct Resource {
  static constexpr std::int8_t topic = 2;
  static constexpr std::int8_t broker = 4;
  std::int8_t type = topic;
  std::string_view name;
  void fields(auto& io) { io(type, name); }
};

struct DescribeConfigsRequest {
  static constexpr Api api{32, 0, 3};
  struct Question {
    Resource resource;
    /// Null for all.
    std::optional<std::vector<std::string_view>> names;
    void fields(auto& io) { io(resource, names); }
  };
  std::vector<Question> resources;
  bool wants_synonyms = false;
  bool wants_documentation = false;
  void fields(auto& io) {
    io(resources);
    io.since(1, wants_synonyms);
    io.since(3, wants_documentation);
  }
};

struct DescribeConfigsResponse {
  struct Config {
    static constexpr std::int8_t from_topic = 1;
    static constexpr std::int8_t from_default = 5;
    ConfigValue value;
    bool is_read_only = false;
    std::int8_t source = from_default;
    bool is_sensitive = false;
    NoItems synonyms;
    Fixed<std::int8_t, 0> unknown_type;
    std::optional<std::string_view> documentation;
    void fields(auto& io) {
      io(value, is_read_only);
      if (bool is_default = source == from_default; io.version() == 0) io(is_default);
      io.since(1, source);
      io(is_sensitive);
      io.since(1, synonyms);
      io.since(3, unknown_type, documentation);
    }
  };
  struct Description {
    ErrorCode error{};
    std::optional<std::string_view> message;
    Resource resource;
    std::vector<Config> configs;
    void fields(auto& io) { io(error, message, resource, configs); }
  };
  std::vector<Description> resources;
  NoThrottle throttle;
  void fields(auto& io) { io(throttle, resources); }
};

template <typename Change>
struct Alteration {
  Resource resource;
  std::vector<Change> changes;
  void fields(auto& io) { io(resource, changes); }
};

/// What it leaves out goes back to its default.
struct AlterConfigsRequest {
  static constexpr Api api{33, 0, 1};
  std::vector<Alteration<ConfigValue>> resources;
  bool is_trial = false;
  void fields(auto& io) { io(resources, is_trial); }
};

struct IncrementalAlterConfigsRequest {
  static constexpr Api api{44, 0, 0};
  struct Change {
    static constexpr std::int8_t set = 0;
    static constexpr std::int8_t unset = 1;
    std::string_view name;
    std::int8_t operation = set;
    std::optional<std::string_view> value;
    void fields(auto& io) { io(name, operation, value); }
  };
  std::vector<Alteration<Change>> resources;
  bool is_trial = false;
  void fields(auto& io) { io(resources, is_trial); }
};

/// To both of those.
struct AlterConfigsResponse {
  struct Outcome {
    ErrorCode error{};
    std::optional<std::string_view> message;
    Resource resource;
    void fields(auto& io) { io(error, message, resource); }
  };
  std::vector<Outcome> resources;
  NoThrottle throttle;
  void fields(auto& io) { io(throttle, resources); }
};

}  // namespace koine::kafka
