#pragma once

#include "sdk/transport/transport.h"

namespace koine::sdk {

/// Parses the URL, and refuses it unless this build has a transport for its scheme.
[[nodiscard]] Outcome<Url> parse_broker_url(std::string_view text);

/// Tries each host of `url`, which then prefers the one that answered.
/// Requires: `url` came from `parse_broker_url`.
[[nodiscard]] Outcome<std::unique_ptr<Transport>> open_transport(Url& url);

}  // namespace koine::sdk
