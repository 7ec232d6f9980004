#pragma once

#include "doors/amqp10/service_bus/entity.h"

// A subscription's rules are a table from names to descriptions, as `add-rule` gives them: each has
// a `sql-filter` with an `expression`, or a `correlation-filter`.
namespace koine::amqp10::service_bus {

/// What a correlation filter can compare, in the order of its fields on the wire.
struct CorrelationField {
  std::string_view key;
  /// In a SQL filter, and in the emulator's configuration.
  std::string_view property;
};

inline constexpr std::array<CorrelationField, 8> correlation_fields{{
    {"correlation-id", "CorrelationId"},
    {"message-id", "MessageId"},
    {"to", "To"},
    {"reply-to", "ReplyTo"},
    {"label", "Label"},
    {"session-id", "SessionId"},
    {"reply-to-session-id", "ReplyToSessionId"},
    {"content-type", "ContentType"},
}};

[[nodiscard]] Value sql_rule(const std::string& expression);
/// Those of a new subscription.
[[nodiscard]] Table default_rules();
Result<Filter> compile_rule(const Value& description);

[[nodiscard]] Table rules_of(HostHandle& handle, const Entity& subscription);
/// Replaces them all, and the subscription's filters with them.
Handled set_rules(HostHandle& handle, const Entity& subscription, const Table& rules);
[[nodiscard]] std::string encode_rules(const Table& rules);

/// Null unless `holder` is a table that has a table of that name.
[[nodiscard]] const Table* table_in(const Value& holder, std::string_view name);

}  // namespace koine::amqp10::service_bus
