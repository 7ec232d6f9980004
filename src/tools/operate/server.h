#pragma once

#include <optional>
#include <string>

#include "base/result.h"
#include "sdk/http/client.h"

namespace koine::operate {

/// As the user gave them. Any may be empty.
struct ServerOptions {
  std::string url;
  std::string login;
  std::string authority_file;
  std::string vhost;
};

/// Where the HTTP API is, and who calls it.
struct Server {
  sdk::HttpSettings http;
  /// `NAME:PASSWORD`.
  std::optional<std::string> login;
  /// Empty for the user's own.
  std::string vhost;
};

/// Takes what was left out from `KOINE_SERVER` and `KOINE_USER`. A failure is wrong usage, and
/// never repeats what may be a password.
Result<Server> choose_server(const ServerOptions& options);

}  // namespace koine::operate
