#pragma once

#include <cstdint>
#include <string_view>

namespace koine::amqp09 {

enum class ReplyCode : std::uint16_t {
  Success = 200,
  NoRoute = 312,
  NoConsumers = 313,
  ConnectionForced = 320,
  AccessRefused = 403,
  NotFound = 404,
  ResourceLocked = 405,
  PreconditionFailed = 406,
  FrameError = 501,
  SyntaxError = 502,
  CommandInvalid = 503,
  ChannelError = 504,
  UnexpectedFrame = 505,
  ResourceError = 506,
  NotAllowed = 530,
  NotImplemented = 540,
};

/// The word that starts a reply text, such as `NOT_FOUND`.
[[nodiscard]] std::string_view name_of(ReplyCode code);

}  // namespace koine::amqp09
