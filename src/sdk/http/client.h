#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/time.h"
#include "sdk/transport/fault.h"

namespace koine::sdk {

/// Signs each request with AWS Signature Version 4.
struct AwsSigning {
  std::string region;
  std::string service;
  std::string access_key;
  std::string secret_key;
  /// Empty unless the keys are temporary.
  std::string session_token;
};

struct HttpSettings {
  /// Starts with `http://` or `https://`.
  std::string url;
  /// For connecting, and for each answer.
  Millis timeout = std::chrono::seconds(30);
  /// As in `Url`. Any may be empty.
  std::string authority_file;
  std::string certificate_file;
  std::string key_file;
  std::size_t response_size_max = mebibyte;
  std::optional<AwsSigning> signing;
};

struct HttpRequest {
  const char* method = "GET";
  /// Follows the URL of the settings, as it is.
  std::string_view target{};
  /// Each is `Name: value`.
  std::span<const std::string> headers{};
  std::optional<std::string_view> body{};
  /// How long the server may hold the request on top of the timeout.
  Millis wait{};
};

struct HttpResponse {
  int status = 0;
  std::string body;
};

/// Calls one server, over a connection that it keeps and renews. It follows no redirection, and
/// uses the environment's proxy except for a loopback host. One thread at a time calls it.
class HttpClient {
 public:
  /// Checks the settings, and does not connect.
  [[nodiscard]] static Outcome<HttpClient> create(const HttpSettings& settings);

  HttpClient(HttpClient&&) noexcept;
  HttpClient& operator=(HttpClient&&) noexcept;
  ~HttpClient();

  /// Any status is a success. A certificate that is not trusted, or an answer that is too long, is
  /// `Refused`, and no answer is `Lost`.
  Outcome<HttpResponse> send(const HttpRequest& request);

  Outcome<HttpResponse> post(std::span<const std::string> headers, std::string_view body,
                             Millis wait = {}) {
    return send({.method = "POST", .headers = headers, .body = body, .wait = wait});
  }

  /// Whether the last request found something that listens.
  [[nodiscard]] bool has_connected() const;

  /// The scheme, host and port, which are safe to show.
  [[nodiscard]] const std::string& origin() const;

 private:
  struct State;
  explicit HttpClient(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace koine::sdk
