#pragma once

#include "doors/amqp10/engine/nodes.h"

// The replies of Service Bus's nodes carry HTTP's status codes.
namespace koine::amqp10::service_bus {

namespace status {
inline constexpr std::int32_t ok = 200;
inline constexpr std::int32_t accepted = 202;
inline constexpr std::int32_t no_content = 204;
}  // namespace status

[[nodiscard]] Reply reply_with(std::int32_t status, std::string body = {});
[[nodiscard]] Reply reply_to(const Refusal& refusal);

}  // namespace koine::amqp10::service_bus
