#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace koine::bench {

enum class Protocol : std::uint8_t { Amqp09, Amqp10, Stomp, Sqs, Redis, Kafka, Pulsar, Bmq };

struct ProtocolFacts {
  Protocol protocol{};
  std::string_view name;
  std::string_view scheme;
  std::uint16_t port = 0;
  bool has_virtual_hosts = false;
  bool can_delete_queues = false;
};

/// In the order of `Protocol`.
inline constexpr std::array<ProtocolFacts, 8> protocols{{
    {Protocol::Amqp09, "AMQP 0-9-1", "amqp://", 5672, true, true},
    {Protocol::Amqp10, "AMQP 1.0", "amqp10://", 5672, true, true},
    {Protocol::Stomp, "STOMP", "stomp://", 61613, true, false},
    {Protocol::Sqs, "SQS", "http://", 9324, false, true},
    {Protocol::Redis, "Redis", "redis://", 6379, false, false},
    {Protocol::Kafka, "Kafka", "kafka://", 9092, false, true},
    {Protocol::Pulsar, "Pulsar", "pulsar://", 6650, false, false},
    {Protocol::Bmq, "BlazingMQ", "bmq://", 30114, false, false},
}};

[[nodiscard]] constexpr const ProtocolFacts& facts_of(Protocol protocol) {
  return protocols.at(static_cast<std::size_t>(protocol));
}

[[nodiscard]] constexpr bool is_amqp(Protocol protocol) {
  return protocol == Protocol::Amqp09 || protocol == Protocol::Amqp10;
}

}  // namespace koine::bench
