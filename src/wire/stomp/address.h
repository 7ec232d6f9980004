#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace koine::stomp {

inline constexpr std::string_view temp_queue_prefix = "/temp-queue/";
inline constexpr std::string_view reply_queue_prefix = "/reply-queue/";

/// What a `destination` or `reply-to` header names.
struct Address {
  enum class Form : std::uint8_t {
    /// `name`
    Bare,
    /// `/queue/name`
    Queue,
    /// `/amq/queue/name`
    ExistingQueue,
    /// `/reply-queue/name`
    ReplyQueue,
    /// `/temp-queue/name`
    TempQueue,
    /// `/exchange/exchange/name`, `/exchange/exchange` or `/topic/name`
    Exchange,
  };

  Form form{};
  std::string exchange;
  /// A queue's name, or the key for `exchange`.
  std::string name;

  bool operator==(const Address&) const = default;
};

/// False if `text` has none of the forms. Reuses the memory of `address`.
[[nodiscard]] bool parse_address(std::string_view text, Address& address);

/// Sets `text` to the destination that sends to `exchange` with `key`.
void format_exchange_address(std::string_view exchange, std::string_view key, std::string& text);

}  // namespace koine::stomp
