#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/result.h"
#include "core/consumer.h"

// The `x-` arguments that RabbitMQ's clients declare things with. They reach a host through more
// than one door, and through definitions files.
namespace koine {

struct ArgumentFault {
  /// Such as "invalid arg 'x-expires'".
  std::string what;
  /// Follows the object's name. May be empty.
  std::string why;

  /// `object` is such as "queue 'q' in vhost '/'".
  [[nodiscard]] std::string describe(std::string_view object) const {
    return what + " for " + std::string(object) + why;
  }
};

[[nodiscard]] ArgumentFault invalid_argument(std::string_view name, std::string_view reason);

enum class QueueType : std::uint8_t { Classic, Quorum, Stream };

[[nodiscard]] QueueType type_of(const QueueSpec& spec);

/// Fills in `spec` from its own `arguments`, and checks them against its flags. An unknown
/// argument is ignored.
Result<void, ArgumentFault> apply_queue_arguments(QueueSpec& spec);

/// Those that `apply_queue_arguments` knows, which a second declaration must repeat.
[[nodiscard]] std::span<const std::string_view> known_queue_arguments();

/// Fills in `spec` from the name of its type and its own `arguments`.
Result<void, ArgumentFault> apply_exchange_arguments(std::string_view type, ExchangeSpec& spec);
[[nodiscard]] bool is_exchange_type(std::string_view type);
[[nodiscard]] std::string_view type_name_of(const ExchangeSpec& spec);

/// Reads `x-priority` and `x-stream-offset`.
Result<void, ArgumentFault> apply_consumer_arguments(const Table& arguments, WallTime now,
                                                     ConsumerSpec& spec);

/// A number and one of the units Y, M, D, h, m and s.
[[nodiscard]] std::optional<Millis> parse_interval(std::string_view text);

}  // namespace koine
