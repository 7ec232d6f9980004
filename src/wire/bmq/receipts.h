#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "wire/bmq/event.h"
#include "wire/bmq/guid.h"

namespace koine::bmq {

// ACK and CONFIRM events, whose bodies are a short header and then entries of one size.

/// A peer may send other numbers.
enum class AckStatus : std::uint8_t {
  Success = 0,
  LimitMessages = 1,
  LimitBytes = 2,
  /// Any other refusal.
  Unknown = 5,
  StorageFailure = 6,
  NotReady = 7,
};

/// The broker's answer to a PUT.
struct Ack {
  AckStatus status{};
  std::uint32_t correlation_id = 0;
  Guid guid{};
  std::uint32_t queue_id = 0;

  bool operator==(const Ack&) const = default;
};

/// A consumer is done with a message.
struct Confirm {
  std::uint32_t queue_id = 0;
  Guid guid{};
  /// The `SubIdInfo::sub_id` of the open, not the id of a subscription.
  std::uint32_t sub_id = 0;

  bool operator==(const Confirm&) const = default;
};

struct EntryLayout {
  std::size_t header_size = 0;
  std::size_t entry_size = 0;
};

/// From the first byte of the body. Gives nothing unless whole entries fill `body_size`.
[[nodiscard]] std::optional<EntryLayout> parse_entry_layout(char first, std::size_t body_size);
// Fields that an old peer's short entry lacks are 0.
[[nodiscard]] Ack parse_ack(ByteView entry);
[[nodiscard]] Confirm parse_confirm(ByteView entry);

/// Calls `visit` with each entry of a whole body. False, with no call, if that is malformed.
template <typename Visit>
[[nodiscard]] bool for_each_entry(ByteView body, Visit visit) {
  const auto layout = body.empty() ? std::nullopt : parse_entry_layout(body[0], body.size());
  if (!layout) return false;
  for (std::size_t at = layout->header_size; at < body.size(); at += layout->entry_size) {
    visit(body.substr(at, layout->entry_size));
  }
  return true;
}

// Each appends a whole event.
void write_acks(Buffer& out, std::span<const Ack> acks);
void write_confirms(Buffer& out, std::span<const Confirm> confirms);

}  // namespace koine::bmq
