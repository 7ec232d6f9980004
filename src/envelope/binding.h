#pragma once

#include <cstdint>
#include <optional>

#include "envelope/codec.h"
#include "message/message.h"

// Each broker's binding repeats some of an envelope in that broker's properties and headers.

namespace koine::envelope {

enum class Binding : std::uint8_t {
  Memory,
  Redis,
  RabbitMq,
  Sqs,
  ServiceBus,
  Pulsar,
  Kafka,
  Artemis,
  Stomp
};

inline constexpr std::string_view application_id = "babelqueue";
inline constexpr std::string_view replay_header = "bq-replay-bypass";
inline constexpr const char* delay_header = "bq-delay";

/// What travels beside a body and may say otherwise than the body does.
struct Labels {
  /// As it was sent: "1" and 1 pass the version gate, but "01" and 1.0 do not.
  std::optional<Value> version;
  std::optional<std::int64_t> attempts;
  /// The URN of `bq-job`.
  std::optional<std::string> route;
  /// The text headers that belong to no binding.
  Headers headers;
};

/// Whether some binding repeats a field of the envelope in this header.
[[nodiscard]] bool is_projected_header(std::string_view name);

/// Whether some binding owns this header, so that it is not passed on as a free one.
[[nodiscard]] bool is_binding_header(std::string_view name);

[[nodiscard]] Labels read_labels(const Message& message, Binding binding);

/// Sets the binding's properties and headers, from `labels` where they speak and else from the
/// envelope, which is null for a body that is none. They come first and replace their namesakes.
void project(Message& message, const Envelope* envelope, const Labels& labels, Binding binding);

/// Whether the labels name a version that must not be decoded.
[[nodiscard]] bool is_gated(const Labels& labels, Binding binding);

/// The attempts that a handler sees. `redeliveries` is the broker's own count, 0 the first time.
[[nodiscard]] std::int64_t reconcile_attempts(std::int64_t in_body, const Labels& labels,
                                              std::int64_t redeliveries, Binding binding);

/// An empty `suffix` is the binding's own.
[[nodiscard]] std::string dead_letter_queue(std::string_view queue, std::string_view suffix,
                                            Binding binding);

}  // namespace koine::envelope
