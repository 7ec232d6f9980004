#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace koine::bmq {

// The control messages. Each `describe` gives a struct's fields with their JSON names, in the order
// of their BER numbers, and is all that either encoding knows of it.

inline constexpr std::string_view default_app_id = "__default";
/// The priority of a reader that is not consuming.
inline constexpr std::int32_t no_priority = std::numeric_limits<std::int32_t>::min();

/// The flags of `HandleParameters`.
namespace open_flag {
inline constexpr std::uint32_t admin = 1;
inline constexpr std::uint32_t read = 2;
inline constexpr std::uint32_t write = 4;
inline constexpr std::uint32_t ack = 8;
}  // namespace open_flag

/// The flags of `RoutingConfiguration`.
namespace routing_flag {
inline constexpr std::uint32_t at_most_once = 1;
inline constexpr std::uint32_t consumer_priority = 2;
inline constexpr std::uint32_t deliver_all = 4;
inline constexpr std::uint32_t sub_streams = 8;
}  // namespace routing_flag

enum class Category : std::int8_t {
  NotReady = -8,
  InvalidArgument,
  Refused,
  NotSupported,
  Canceled,
  NotConnected,
  Timeout,
  Unknown,
  Success,
};
enum class ClientType : std::int8_t { Unknown, Client, Broker, Admin };
enum class SdkLanguage : std::int8_t { Unknown, Cpp, Java };
enum class ExpressionVersion : std::int8_t { Undefined, One };

/// The JSON names of an enum's values, which count up from `first`.
template <std::size_t Count>
struct EnumNames {
  int first = 0;
  std::array<std::string_view, Count> names;
};

constexpr EnumNames<9> names_of(Category) {
  return {-8,
          {"E_NOT_READY", "E_INVALID_ARGUMENT", "E_REFUSED", "E_NOT_SUPPORTED", "E_CANCELED",
           "E_NOT_CONNECTED", "E_TIMEOUT", "E_UNKNOWN", "E_SUCCESS"}};
}
constexpr EnumNames<4> names_of(ClientType) {
  return {0, {"E_UNKNOWN", "E_TCPCLIENT", "E_TCPBROKER", "E_TCPADMIN"}};
}
constexpr EnumNames<3> names_of(SdkLanguage) { return {0, {"E_UNKNOWN", "E_CPP", "E_JAVA"}}; }
constexpr EnumNames<2> names_of(ExpressionVersion) { return {0, {"E_UNDEFINED", "E_VERSION_1"}}; }

/// How a message says which of its alternatives it holds.
struct Choice {
  std::uint32_t number = 0;
  std::string_view name;
};

/// As a reply, it says that the request failed.
struct Status {
  static constexpr Choice choice{0, "status"};
  Category category = Category::Success;
  std::int32_t code = 0;
  std::string message;

  static void describe(auto& self, auto&& field) {
    field("category", self.category);
    field("code", self.code);
    field("message", self.message);
  }
};

struct GuidInfo {
  /// Empty if the broker is to make this client's GUIDs.
  std::string client_id;
  std::int64_t nanoseconds_from_epoch = 0;

  static void describe(auto& self, auto&& field) {
    field("clientId", self.client_id);
    field("nanoSecondsFromEpoch", self.nanoseconds_from_epoch);
  }
};

struct ClientIdentity {
  static constexpr Choice choice{0, "clientIdentity"};
  std::int32_t protocol_version = 1;
  std::int32_t sdk_version = 999'999;
  ClientType client_type = ClientType::Client;
  std::string process_name;
  std::int32_t pid = 0;
  std::int32_t session_id = 1;
  std::string host_name;
  /// See `has_feature`.
  std::string features;
  std::string cluster_name;
  std::int32_t cluster_node_id = -1;
  SdkLanguage sdk_language = SdkLanguage::Cpp;
  GuidInfo guid_info;
  std::optional<std::string> user_agent;

  static void describe(auto& self, auto&& field) {
    field("protocolVersion", self.protocol_version);
    field("sdkVersion", self.sdk_version);
    field("clientType", self.client_type);
    field("processName", self.process_name);
    field("pid", self.pid);
    field("sessionId", self.session_id);
    field("hostName", self.host_name);
    field("features", self.features);
    field("clusterName", self.cluster_name);
    field("clusterNodeId", self.cluster_node_id);
    field("sdkLanguage", self.sdk_language);
    field("guidInfo", self.guid_info);
    field("userAgent", self.user_agent);
  }
};

struct BrokerResponse {
  static constexpr Choice choice{1, "brokerResponse"};
  Status result;
  std::int32_t protocol_version = 1;
  std::int32_t broker_version = 999'999;
  bool is_deprecated_sdk = false;
  ClientIdentity broker_identity;
  std::optional<std::int32_t> heartbeat_interval_ms;
  std::optional<std::int32_t> max_missed_heartbeats;

  static void describe(auto& self, auto&& field) {
    field("result", self.result);
    field("protocolVersion", self.protocol_version);
    field("brokerVersion", self.broker_version);
    field("isDeprecatedSdk", self.is_deprecated_sdk);
    field("brokerIdentity", self.broker_identity);
    field("heartbeatIntervalMs", self.heartbeat_interval_ms);
    field("maxMissedHeartbeats", self.max_missed_heartbeats);
  }
};

/// Sets apart the opens of one fan-out queue on one connection.
struct SubIdInfo {
  std::uint32_t sub_id = 0;
  std::string app_id = std::string(default_app_id);

  static void describe(auto& self, auto&& field) {
    field("subId", self.sub_id);
    field("appId", self.app_id);
  }
};

struct HandleParameters {
  std::string uri;
  std::uint32_t queue_id = 0;
  std::optional<SubIdInfo> sub_id_info;
  std::uint32_t flags = 0;
  std::int32_t read_count = 0;
  std::int32_t write_count = 0;
  std::int32_t admin_count = 0;

  static void describe(auto& self, auto&& field) {
    field("uri", self.uri);
    field("qId", self.queue_id);
    field("subIdInfo", self.sub_id_info);
    field("flags", self.flags);
    field("readCount", self.read_count);
    field("writeCount", self.write_count);
    field("adminCount", self.admin_count);
  }
};

struct RoutingConfiguration {
  std::uint32_t flags = 0;

  static void describe(auto& self, auto&& field) { field("flags", self.flags); }
};

struct Expression {
  ExpressionVersion version = ExpressionVersion::Undefined;
  std::string text;

  static void describe(auto& self, auto&& field) {
    field("version", self.version);
    field("text", self.text);
  }
};

struct ConsumerInfo {
  std::int64_t max_unconfirmed_messages = 0;
  std::int64_t max_unconfirmed_bytes = 0;
  std::int32_t priority = no_priority;
  std::int32_t priority_count = 0;

  static void describe(auto& self, auto&& field) {
    field("maxUnconfirmedMessages", self.max_unconfirmed_messages);
    field("maxUnconfirmedBytes", self.max_unconfirmed_bytes);
    field("consumerPriority", self.priority);
    field("consumerPriorityCount", self.priority_count);
  }
};

struct StreamSubscription {
  std::uint32_t id = 0;
  Expression expression;
  /// Clients send one.
  std::vector<ConsumerInfo> consumers;

  static void describe(auto& self, auto&& field) {
    field("sId", self.id);
    field("expression", self.expression);
    field("consumers", self.consumers);
  }
};

struct StreamParameters {
  std::string app_id = std::string(default_app_id);
  std::vector<StreamSubscription> subscriptions;

  static void describe(auto& self, auto&& field) {
    field("appId", self.app_id);
    field("subscriptions", self.subscriptions);
  }
};

struct QueueStreamParameters {
  std::optional<SubIdInfo> sub_id_info;
  ConsumerInfo consumer;

  static void describe(auto& self, auto&& field) {
    field("subIdInfo", self.sub_id_info);
    ConsumerInfo::describe(self.consumer, field);
  }
};

struct Disconnect {
  static constexpr Choice choice{1, "disconnect"};

  static void describe(auto&, auto&&) {}
};

struct DisconnectResponse {
  static constexpr Choice choice{2, "disconnectResponse"};

  static void describe(auto&, auto&&) {}
};

struct OpenQueue {
  static constexpr Choice choice{10, "openQueue"};
  HandleParameters handle;

  static void describe(auto& self, auto&& field) { field("handleParameters", self.handle); }
};

struct OpenQueueResponse {
  static constexpr Choice choice{11, "openQueueResponse"};
  OpenQueue request;
  RoutingConfiguration routing;
  std::int32_t deduplication_time_ms = 300'000;

  static void describe(auto& self, auto&& field) {
    field("originalRequest", self.request);
    field("routingConfiguration", self.routing);
    field("deduplicationTimeMs", self.deduplication_time_ms);
  }
};

struct CloseQueue {
  static constexpr Choice choice{12, "closeQueue"};
  HandleParameters handle;
  /// No open with this queue id remains.
  bool is_final = false;

  static void describe(auto& self, auto&& field) {
    field("handleParameters", self.handle);
    field("isFinal", self.is_final);
  }
};

struct CloseQueueResponse {
  static constexpr Choice choice{13, "closeQueueResponse"};

  static void describe(auto&, auto&&) {}
};

/// The older way to configure a reader, with no expressions.
struct ConfigureQueueStream {
  static constexpr Choice choice{14, "configureQueueStream"};
  std::uint32_t queue_id = 0;
  QueueStreamParameters stream;

  static void describe(auto& self, auto&& field) {
    field("qId", self.queue_id);
    field("streamParameters", self.stream);
  }
};

struct ConfigureQueueStreamResponse {
  static constexpr Choice choice{15, "configureQueueStreamResponse"};
  ConfigureQueueStream request;

  static void describe(auto& self, auto&& field) { field("request", self.request); }
};

struct ConfigureStream {
  static constexpr Choice choice{16, "configureStream"};
  std::uint32_t queue_id = 0;
  StreamParameters stream;

  static void describe(auto& self, auto&& field) {
    field("qId", self.queue_id);
    field("streamParameters", self.stream);
  }
};

struct ConfigureStreamResponse {
  static constexpr Choice choice{17, "configureStreamResponse"};
  ConfigureStream request;

  static void describe(auto& self, auto&& field) { field("request", self.request); }
};

/// An alternative that is not described here, such as those between brokers.
using UnknownChoice = std::monostate;

/// The first message in each direction.
using Negotiation = std::variant<UnknownChoice, ClientIdentity, BrokerResponse>;

/// Every later one.
struct Control {
  using Body = std::variant<UnknownChoice, Status, Disconnect, DisconnectResponse, OpenQueue,
                            OpenQueueResponse, CloseQueue, CloseQueueResponse, ConfigureQueueStream,
                            ConfigureQueueStreamResponse, ConfigureStream, ConfigureStreamResponse>;

  /// A reply repeats its request's.
  std::optional<std::int32_t> request_id;
  Body body;

  static void describe(auto& self, auto&& field) {
    field("rId", self.request_id);
    field("", self.body);
  }
};

}  // namespace koine::bmq
