#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "access/host_handle.h"
#include "wire/amqp09/reply_code.h"

namespace koine::amqp09 {

/// Why a frame was not acted on.
struct Refusal {
  enum class Scope : std::uint8_t {
    Channel,
    Connection,
    /// The socket closes without a word.
    Socket,
    /// Nothing closes: the frame is tried again later.
    Wait,
    /// Like `Wait`, and the client is told that it is blocked.
    Block,
  };

  Scope scope{};
  ReplyCode code{};
  /// Without the code's name.
  std::string text;
};

using Verdict = Result<void, Refusal>;

template <typename... Args>
[[nodiscard]] Refusal channel_error(ReplyCode code, fmt::format_string<Args...> format,
                                    Args&&... arguments) {
  return {Refusal::Scope::Channel, code, fmt::vformat(format, fmt::make_format_args(arguments...))};
}

template <typename... Args>
[[nodiscard]] Refusal connection_error(ReplyCode code, fmt::format_string<Args...> format,
                                       Args&&... arguments) {
  return {Refusal::Scope::Connection, code,
          fmt::vformat(format, fmt::make_format_args(arguments...))};
}

/// What a request named, for the text of its refusal.
struct Subject {
  const HostHandle& host;
  std::string_view queue;
  std::string_view exchange;

  [[nodiscard]] std::string the_queue() const;
  [[nodiscard]] std::string the_exchange() const;
};

[[nodiscard]] Refusal to_refusal(Error error, const Subject& subject);

/// The text as it is sent: the code's name first, and short enough for its field.
[[nodiscard]] std::string reply_text(const Refusal& refusal);

}  // namespace koine::amqp09
