#pragma once

#include <memory>

#include "access/gate.h"
#include "doors/amqp09/profile.h"
#include "doors/amqp09/refusal.h"
#include "wire/amqp09/method_codec.h"

namespace koine::amqp09 {

inline constexpr std::uint32_t frame_size_max = 128 * kibibyte;
/// A client consumes from this, and names it as reply-to, to get answers without a queue of its
/// own.
inline constexpr std::string_view direct_reply_name = "amq.rabbitmq.reply-to";

/// What the handshake agreed, which all the channels of a connection share.
struct Session {
  Gate& gate;
  Link& link;
  std::unique_ptr<HostHandle> host;
  const Profile* profile = &default_profile();
  std::uint32_t frame_max = frame_size_max;
  std::uint16_t channel_max = 0;

  // What the client said that it understands.
  bool hears_cancel = false;
  bool hears_blocked = false;

  /// The bytes of bodies that have arrived in part, on all channels.
  std::size_t partial_body_size = 0;

  /// For the few methods whose id depends on the version.
  template <typename Method>
  void send_renamed(std::uint16_t channel, const Method& method) const {
    write_method(link.out(), channel, method, profile->dialect.on_wire(Method::id));
  }
};

/// What every part of a channel needs.
struct ChannelContext {
  Session& session;
  std::uint16_t number = 0;
  /// What an empty queue name stands for.
  std::string last_queue;
  /// The queue behind its direct reply consumer, if it has one.
  std::string reply_queue;

  [[nodiscard]] HostHandle& host() const { return *session.host; }
  [[nodiscard]] const Profile& profile() const { return *session.profile; }

  template <typename Method>
  void send(const Method& method) const {
    write_method(session.link.out(), number, method);
  }

  /// `refusal`, or on a version where such a mistake closes the connection, that with `code`.
  [[nodiscard]] Refusal declaration_error(Refusal refusal,
                                          ReplyCode code = ReplyCode::NotAllowed) const {
    if (!profile().declarations_are_fatal) return refusal;
    return {Refusal::Scope::Connection, code, std::move(refusal.text)};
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
    return declaration_error(channel_error(ReplyCode::NotFound, "no previously declared queue"));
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
