#pragma once

#include <span>

#include "wire/kafka/fields.h"

// What a connection asks before it has logged in.

namespace koine::kafka {

/// Its body names the client's software, which is of no use here.
inline constexpr Api api_versions_api{18, 0, 4};

/// The body of the response, which alone has flexible versions. A version that is too new is
/// answered in the oldest layout, with an error.
void write_api_versions(Buffer& out, std::int16_t version, std::span<const Api> apis);

struct SaslHandshakeRequest {
  static constexpr Api api{17, 0, 1};
  std::string_view mechanism;
  void fields(auto& io) { io(mechanism); }
};

struct SaslHandshakeResponse {
  ErrorCode error{};
  std::vector<std::string_view> mechanisms;
  void fields(auto& io) { io(error, mechanisms); }
};

struct SaslAuthenticateRequest {
  static constexpr Api api{36, 0, 1};
  Bytes token;
  void fields(auto& io) { io(token); }
};

struct SaslAuthenticateResponse {
  ErrorCode error{};
  std::optional<std::string_view> message;
  Bytes token;
  Fixed<std::int64_t, 0> session_lifetime_ms;
  void fields(auto& io) {
    io(error, message, token);
    io.since(1, session_lifetime_ms);
  }
};

}  // namespace koine::kafka
