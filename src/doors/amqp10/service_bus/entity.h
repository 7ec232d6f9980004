#pragma once

#include "access/group_handle.h"
#include "doors/amqp10/engine/refusal.h"

namespace koine::amqp10::service_bus {

namespace condition {
using namespace amqp10::condition;
inline constexpr std::string_view already_exists = "com.microsoft:entity-already-exists";
inline constexpr std::string_view argument_error = "com.microsoft:argument-error";
inline constexpr std::string_view lock_lost = "com.microsoft:message-lock-lost";
inline constexpr std::string_view message_not_found = "com.microsoft:message-not-found";
inline constexpr std::string_view session_is_locked = "com.microsoft:session-cannot-be-locked";
inline constexpr std::string_view session_lock_lost = "com.microsoft:session-lock-lost";
inline constexpr std::string_view timeout = "com.microsoft:timeout";
}  // namespace condition

/// What is configured for a queue, a topic or a subscription. The defaults are Azure's.
struct Settings {
  Millis lock_duration = std::chrono::minutes(1);
  std::uint32_t max_delivery_count = 10;
  /// Nothing for one that was made by use, which takes receivers of both kinds.
  std::optional<bool> requires_session;
  /// 0 for no duplicate detection.
  Millis duplicate_window{};
  /// Empty for its own `$DeadLetterQueue`.
  std::string dead_letters_to;

  [[nodiscard]] std::string encode() const;
  /// Empty bytes give the defaults.
  [[nodiscard]] static Settings decode(ByteView note);
};

/// A queue, a topic, a subscription or a dead-letter queue, in the host's terms.
struct Entity {
  std::string queue;
  /// Of a subscription.
  std::string group;
  bool is_dead_letter_queue = false;
  Settings settings;

  /// As clients write it.
  [[nodiscard]] std::string path() const;
  [[nodiscard]] std::string dead_letter_queue() const;
  /// How its messages are taken under a lock.
  [[nodiscard]] TakeSpec locked_take() const;
  [[nodiscard]] GroupHandle group_in(HostHandle& handle) const { return {handle, queue, group}; }

  /// The name of the queue's note that holds `what` for this entity.
  [[nodiscard]] std::string note_name(std::string_view what) const;
  /// Valid until the next call on the handle.
  [[nodiscard]] std::optional<ByteView> note(HostHandle& handle, std::string_view what) const;
};

/// Without any scheme and host, or slashes at either end.
[[nodiscard]] std::string_view path_of(std::string_view address);
[[nodiscard]] bool is_management(std::string_view address);
/// Whether it has a form that only Service Bus uses.
[[nodiscard]] bool is_own_address(std::string_view address);

/// Finds what the address names, in any case, or creates it.
Result<Entity, Refusal> open_entity(HostHandle& handle, std::string_view address);

}  // namespace koine::amqp10::service_bus
