#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/result.h"
#include "core/consumer.h"

// The `x-` arguments that RabbitMQ's clients declare things with. They reach a host through more
// than one door, and through definitions files.
namespace koine {

/// The release of RabbitMQ that clients are told they have reached.
inline constexpr std::string_view rabbitmq_version = "4.2.0";
/// Its clients may not make a queue or an exchange whose name starts so.
inline constexpr std::string_view reserved_prefix = "amq.";

struct ArgumentFault {
  /// Such as "invalid arg 'x-expires'".
  std::string what;
  /// Follows the object's name. May be empty.
  std::string why;
  /// Comes before the object's name. If it is empty, the object is not named.
  std::string_view link = " for ";

  /// `object` is such as "queue 'q' in vhost '/'".
  [[nodiscard]] std::string describe(std::string_view object) const {
    return link.empty() ? what : what + std::string(link) + std::string(object) + why;
  }
};

[[nodiscard]] ArgumentFault invalid_argument(std::string_view name, std::string_view reason);

enum class QueueType : std::uint8_t { Classic, Quorum, Stream };

[[nodiscard]] QueueType type_of(const QueueSpec& spec);
/// As `x-queue-type` gives it.
[[nodiscard]] std::string_view type_name_of(QueueType type);

/// For an argument that only other types of queue take.
[[nodiscard]] ArgumentFault foreign_argument(std::string_view name, QueueType type);

/// Fails if the argument is there but cannot be the name of an exchange.
Result<void, ArgumentFault> check_exchange_name(const Table& arguments, std::string_view name);

/// Gives `x-queue-type` to a declaration that has none, and whose flags allow any type.
void default_queue_type(QueueSpec& spec, QueueType type);

/// Fills in `spec` from its own `arguments`, and checks them against its flags. An unknown
/// argument is ignored.
Result<void, ArgumentFault> apply_queue_arguments(QueueSpec& spec);

/// Those that a queue of this type takes. A second declaration must repeat them, and they are in
/// the order in which RabbitMQ compares them.
[[nodiscard]] std::span<const std::string_view> known_queue_arguments(QueueType type);

/// Fills in `spec` from the name of its type and its own `arguments`.
Result<void, ArgumentFault> apply_exchange_arguments(std::string_view type, ExchangeSpec& spec);
[[nodiscard]] bool is_exchange_type(std::string_view type);
[[nodiscard]] std::string_view type_name_of(const ExchangeSpec& spec);

/// Reads `x-priority`, `x-stream-offset`, `x-filter`, `x-selector` and `x-group`.
Result<void, ArgumentFault> apply_consumer_arguments(const Table& arguments, QueueType type,
                                                     WallTime now, ConsumerSpec& spec);

/// A number and one of the units Y, M, D, h, m and s.
[[nodiscard]] std::optional<Millis> parse_interval(std::string_view text);

}  // namespace koine
