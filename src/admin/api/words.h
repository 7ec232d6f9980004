#pragma once

#include <string>

#include "core/party.h"

namespace koine::admin::api {

// The parts that the API's sentences are made of.

/// Such as "1 message" and "2,000 messages".
[[nodiscard]] std::string counted(std::uint64_t count, std::string_view noun = "message");
/// Such as "250 ms", "12 s" and "2 h 5 min".
[[nodiscard]] std::string spoken(Millis duration);
/// Such as "at 09:21:05 UTC, in 12 s".
[[nodiscard]] std::string spoken(WallTime later, WallTime now);

struct Who {
  std::string_view door;
  std::string_view address;
  std::string_view user;
  std::string_view name;
  std::string_view consumer;
};

/// Such as "consumer 'a' (amqp client 'billing' at 127.0.0.1:4000, user 'ann')".
[[nodiscard]] std::string spoken(const Who& who);

[[nodiscard]] std::string capitalised(std::string text);

}  // namespace koine::admin::api
