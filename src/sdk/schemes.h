#pragma once

#include "sdk/transport/transport.h"

namespace koine::sdk {

/// Parses the URL, and refuses it unless this build has a transport for its scheme.
[[nodiscard]] Outcome<Url> parse_broker_url(std::string_view text);

/// Requires: `url` came from `parse_broker_url`.
OpenTransport open_transport;

}  // namespace koine::sdk
