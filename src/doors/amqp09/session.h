#pragma once

#include <memory>

#include "access/gate.h"
#include "doors/amqp09/refusal.h"
#include "wire/amqp09/method_codec.h"

namespace koine::amqp09 {

inline constexpr std::uint32_t frame_size_max = 128 * kibibyte;

/// What the handshake agreed, which all the channels of a connection share.
struct Session {
  Gate& gate;
  Link& link;
  std::unique_ptr<HostHandle> host;
  std::uint32_t frame_max = frame_size_max;
  std::uint16_t channel_max = 0;

  // What the client said that it understands.
  bool hears_cancel = false;
  bool hears_blocked = false;

  /// The bytes of bodies that have arrived in part, on all channels.
  std::size_t partial_body_size = 0;
};

/// What every part of a channel needs.
struct ChannelContext {
  Session& session;
  std::uint16_t number = 0;
  /// What an empty queue name stands for.
  std::string last_queue;

  [[nodiscard]] HostHandle& host() const { return *session.host; }

  template <typename Method>
  void send(const Method& method) const {
    write_method(session.link.out(), number, method);
  }

  [[nodiscard]] Subject about_queue(std::string_view queue) const {
    return {.host = host(), .queue = queue};
  }
  [[nodiscard]] Subject about_exchange(std::string_view exchange) const {
    return {.host = host(), .exchange = exchange};
  }

  /// The queue that a method means by `name`.
  [[nodiscard]] Result<std::string_view, Refusal> resolve_queue(std::string_view name) const {
    if (!name.empty()) return name;
    if (!last_queue.empty()) return last_queue;
    return channel_error(ReplyCode::NotFound, "no previously declared queue");
  }
};

/// Decodes `payload` as `Method` and gives it to `handle`.
template <typename Method, typename Handle>
Verdict with_method(ByteView payload, Handle handle) {
  const std::optional<Method> method = parse_method<Method>(payload);
  if (method) return handle(*method);
  return connection_error(ReplyCode::FrameError, "cannot decode method {}.{}", Method::id >> 16,
                          Method::id & 0xffff);
}

/// Counts are 32 bits on the wire.
[[nodiscard]] inline std::uint32_t wire_count(std::uint64_t count) {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(count, UINT32_MAX));
}

}  // namespace koine::amqp09
