#pragma once

#include "wire/kafka/topic_requests.h"

// Consumer groups and their commits.

namespace koine::kafka {

struct FindCoordinatorRequest {
  static constexpr Api api{10, 0, 2};
  static constexpr std::int8_t of_group = 0;
  std::string_view key;
  std::int8_t key_type = of_group;
  void fields(auto& io) {
    io(key);
    io.since(1, key_type);
  }
};

struct FindCoordinatorResponse {
  ErrorCode error{};
  std::optional<std::string_view> message;
  Node node;
  NoThrottle throttle;
  void fields(auto& io) {
    io.since(1, throttle);
    io(error);
    io.since(1, message);
    io(node);
  }
};

struct MemberName {
  std::string_view id;
  /// That of a static member, which outlasts its id.
  std::optional<std::string_view> instance;
};

struct NamedBytes {
  std::string_view name;
  Bytes bytes;
  void fields(auto& io) { io(name, bytes); }
};

/// How the metadata of the protocol type "consumer" starts.
struct ConsumerSubscription {
  std::int16_t version = 0;
  std::vector<std::string_view> topics;
  void fields(auto& io) { io(version, topics); }
};

struct JoinGroupRequest {
  static constexpr Api api{11, 0, 5};
  std::string_view group;
  std::int32_t session_timeout_ms = 0;
  /// Version 0 has none, and uses the other.
  std::int32_t rebalance_timeout_ms = -1;
  MemberName member;
  std::string_view protocol_type;
  /// With their metadata, the preferred one first.
  std::vector<NamedBytes> protocols;
  void fields(auto& io) {
    io(group, session_timeout_ms);
    io.since(1, rebalance_timeout_ms);
    io(member.id);
    io.since(5, member.instance);
    io(protocol_type, protocols);
  }
};

struct JoinGroupResponse {
  struct Member {
    MemberName name;
    Bytes metadata;
    void fields(auto& io) {
      io(name.id);
      io.since(5, name.instance);
      io(metadata);
    }
  };
  ErrorCode error{};
  std::int32_t generation = -1;
  std::string_view protocol;
  std::string_view leader;
  std::string_view member_id;
  /// For the leader alone.
  std::vector<Member> members;
  NoThrottle throttle;
  void fields(auto& io) {
    io.since(2, throttle);
    io(error, generation, protocol, leader, member_id, members);
  }
};

struct SyncGroupRequest {
  static constexpr Api api{14, 0, 3};
  std::string_view group;
  std::int32_t generation = 0;
  MemberName member;
  /// By member id, from the leader alone.
  std::vector<NamedBytes> assignments;
  void fields(auto& io) {
    io(group, generation, member.id);
    io.since(3, member.instance);
    io(assignments);
  }
};

struct SyncGroupResponse {
  ErrorCode error{};
  Bytes assignment;
  NoThrottle throttle;
  void fields(auto& io) {
    io.since(1, throttle);
    io(error, assignment);
  }
};

struct HeartbeatRequest {
  static constexpr Api api{12, 0, 3};
  std::string_view group;
  std::int32_t generation = 0;
  MemberName member;
  void fields(auto& io) {
    io(group, generation, member.id);
    io.since(3, member.instance);
  }
};

struct HeartbeatResponse {
  ErrorCode error{};
  NoThrottle throttle;
  void fields(auto& io) {
    io.since(1, throttle);
    io(error);
  }
};

struct LeaveGroupRequest {
  static constexpr Api api{13, 0, 3};
  struct Leaver {
    MemberName name;
    void fields(auto& io) { io(name.id, name.instance); }
  };
  std::string_view group;
  /// Exactly one before version 3.
  std::vector<Leaver> members;
  void fields(auto& io) {
    io(group);
    if (io.version() < 3) {
      members.resize(1);
      io(members[0].name.id);
    }
    io.since(3, members);
  }
};

struct LeaveGroupResponse {
  struct Outcome {
    MemberName name;
    ErrorCode error{};
    void fields(auto& io) { io(name.id, name.instance, error); }
  };
  ErrorCode error{};
  std::vector<Outcome> members;
  NoThrottle throttle;
  void fields(auto& io) {
    io.since(1, throttle);
    io(error);
    io.since(3, members);
  }
};

struct DescribeGroupsRequest {
  static constexpr Api api{15, 0, 4};
  std::vector<std::string_view> groups;
  bool wants_operations = false;
  void fields(auto& io) {
    io(groups);
    io.since(3, wants_operations);
  }
};

struct DescribeGroupsResponse {
  struct Member {
    MemberName name;
    std::string_view client_id;
    std::string_view client_host;
    Bytes metadata;
    Bytes assignment;
    void fields(auto& io) {
      io(name.id);
      io.since(4, name.instance);
      io(client_id, client_host, metadata, assignment);
    }
  };
  struct Description {
    ErrorCode error{};
    std::string_view name;
    std::string_view state;
    std::string_view protocol_type;
    std::string_view protocol;
    std::vector<Member> members;
    NoOperations operations;
    void fields(auto& io) {
      io(error, name, state, protocol_type, protocol, members);
      io.since(3, operations);
    }
  };
  std::vector<Description> groups;
  NoThrottle throttle;
  void fields(auto& io) {
    io.since(1, throttle);
    io(groups);
  }
};

struct ListGroupsRequest {
  static constexpr Api api{16, 0, 2};
  void fields(auto&) {}
};

struct ListGroupsResponse {
  struct Entry {
    std::string_view name;
    std::string_view protocol_type;
    void fields(auto& io) { io(name, protocol_type); }
  };
  std::vector<Entry> groups;
  ErrorCode error{};
  NoThrottle throttle;
  void fields(auto& io) {
    io.since(1, throttle);
    io(error, groups);
  }
};

struct DeleteGroupsRequest {
  static constexpr Api api{42, 0, 1};
  std::vector<std::string_view> groups;
  void fields(auto& io) { io(groups); }
};

struct DeleteGroupsResponse {
  std::vector<NamedResult> groups;
  NoThrottle throttle;
  void fields(auto& io) { io(throttle, groups); }
};

struct OffsetCommitRequest {
  static constexpr Api api{8, 2, 7};
  struct Partition {
    std::int32_t index = 0;
    std::int64_t offset = 0;
    std::string_view metadata;
    NoLeaderEpoch leader_epoch;
    void fields(auto& io) {
      io(index, offset);
      io.since(6, leader_epoch);
      io(metadata);
    }
  };
  std::string_view group;
  /// Negative from a client that is no member.
  std::int32_t generation = -1;
  MemberName member;
  Topics<Partition> topics;
  std::int64_t retention_ms = -1;
  void fields(auto& io) {
    io(group, generation, member.id);
    io.since(7, member.instance);
    if (io.version() <= 4) io(retention_ms);
    io(topics);
  }
};

struct OffsetCommitResponse {
  Topics<PartitionResult> topics;
  NoThrottle throttle;
  void fields(auto& io) {
    io.since(3, throttle);
    io(topics);
  }
};

struct OffsetFetchRequest {
  static constexpr Api api{9, 1, 5};
  std::string_view group;
  /// Null for all.
  std::optional<Topics<std::int32_t>> topics;
  void fields(auto& io) { io(group, topics); }
};

struct OffsetFetchResponse {
  struct Partition {
    std::int32_t index = 0;
    std::int64_t offset = -1;
    std::string_view metadata;
    ErrorCode error{};
    NoLeaderEpoch leader_epoch;
    void fields(auto& io) {
      io(index, offset);
      io.since(5, leader_epoch);
      io(metadata, error);
    }
  };
  Topics<Partition> topics;
  ErrorCode error{};
  NoThrottle throttle;
  void fields(auto& io) {
    io.since(3, throttle);
    io(topics);
    io.since(2, error);
  }
};

struct OffsetDeleteRequest {
  static constexpr Api api{47, 0, 0};
  std::string_view group;
  Topics<std::int32_t> topics;
  void fields(auto& io) { io(group, topics); }
};

struct OffsetDeleteResponse {
  ErrorCode error{};
  Topics<PartitionResult> topics;
  NoThrottle throttle;
  void fields(auto& io) { io(error, throttle, topics); }
};

}  // namespace koine::kafka
